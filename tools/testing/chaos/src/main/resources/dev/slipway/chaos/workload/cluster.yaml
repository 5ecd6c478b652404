apiVersion: slipway.dev/v1alpha1
kind: Cluster
metadata: {name: edge}
spec:
  controlPlaneEndpoint: {host: 127.0.0.1, port: @PORT@}
  talosVersion: v1.12.6
  kubernetesVersion: v1.34.3
  talosImage:
    url: http://images.example.com/talos/v1.12.6/openstack-amd64.raw
    checksum: http://images.example.com/talos/v1.12.6/sha256sum.txt
  etcdBackup: {schedule: "* * * * *", keep: 2}
  controlPlaneConfig:
    configPatches:
      - {op: add, path: /cluster/network/cni, value: {name: none}}
      - op: replace
        path: /cluster/apiServer/auditPolicy/rules
        value:
          - {level: None, verbs: [get, list, watch]}
          - {level: None, resources: [{group: coordination.k8s.io}, {group: "", resources: [events]}]}
          - {level: Request, resources: [{group: "", resources: [configmaps]}, {group: apps, resources: [deployments]}]}
          - {level: Metadata}
