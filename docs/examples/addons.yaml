apiVersion: slipway.dev/v1alpha1
kind: AddonSet
metadata:
  name: edge-base
spec:
  clusterRef: edge
  releases:
    - name: cni
      repository: file:./charts # The CLI reads a relative file URL from this file's folder.
      chart: slipway-cni
      version: 0.1.0
      namespace: kube-system
      values: {podSubnet: 10.244.0.0/16}
      waitFor:
        - {kind: DaemonSet, namespace: kube-system, name: slipway-cni}
