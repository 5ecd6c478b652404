apiVersion: slipway.dev/v1alpha1
kind: AddonSet
metadata:
  name: rack-cilium
spec:
  clusterRef: rack
  releases:
    - name: cilium
      repository: file:../charts # A stand-in. The real chart is at https://helm.cilium.io
      chart: cilium
      version: 1.19.6
      namespace: kube-system
      values:
        ipam: {mode: kubernetes}
        kubeProxyReplacement: true
        # With no kube-proxy, Cilium reaches the API through Talos' KubePrism.
        k8sServiceHost: localhost
        k8sServicePort: 7445
        # Talos mounts cgroups itself, and lets no Pod load kernel modules.
        cgroup: {autoMount: {enabled: false}, hostRoot: /sys/fs/cgroup}
        securityContext:
          capabilities:
            ciliumAgent: [CHOWN, KILL, NET_ADMIN, NET_RAW, IPC_LOCK, SYS_ADMIN, SYS_RESOURCE, DAC_OVERRIDE, FOWNER, SETGID, SETUID]
            cleanCiliumState: [NET_ADMIN, SYS_ADMIN, SYS_RESOURCE]
