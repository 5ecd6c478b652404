# Stand-ins for what Talos creates in a new cluster, under the same names.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: kube-flannel
  namespace: kube-system
  labels: {k8s-app: kube-flannel}
spec:
  selector:
    matchLabels: {k8s-app: kube-flannel}
  template:
    metadata:
      labels: {k8s-app: kube-flannel}
    spec:
      hostNetwork: true
      tolerations: [{operator: Exists}]
      volumes:
        - {name: cni, hostPath: {path: /etc/cni/net.d}}
      containers:
        - name: kube-flannel
          image: simulated/flannel
          volumeMounts: [{name: cni, mountPath: /etc/cni/net.d}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: kube-proxy
  namespace: kube-system
  labels: {k8s-app: kube-proxy}
spec:
  selector:
    matchLabels: {k8s-app: kube-proxy}
  template:
    metadata:
      labels: {k8s-app: kube-proxy}
    spec:
      hostNetwork: true
      tolerations: [{operator: Exists}]
      containers:
        - name: kube-proxy
          image: simulated/kube-proxy
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: coredns
  namespace: kube-system
  labels: {k8s-app: kube-dns}
spec:
  replicas: 2
  selector:
    matchLabels: {k8s-app: kube-dns}
  template:
    metadata:
      labels: {k8s-app: kube-dns}
    spec:
      tolerations:
        - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
      containers:
        - name: coredns
          image: simulated/coredns
