# Stand-ins for what the Tigera operator makes of an Installation, under the same names.
apiVersion: v1
kind: Namespace
metadata:
  name: calico-system
  labels: {pod-security.kubernetes.io/enforce: privileged}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: calico-node
  namespace: calico-system
  labels: {k8s-app: calico-node}
spec:
  selector:
    matchLabels: {k8s-app: calico-node}
  template:
    metadata:
      labels: {k8s-app: calico-node}
    spec:
      hostNetwork: true
      tolerations: [{operator: Exists}]
      volumes:
        - {name: cni, hostPath: {path: /etc/cni/net.d}}
      containers:
        - name: calico-node
          image: simulated/calico-node
          volumeMounts: [{name: cni, mountPath: /etc/cni/net.d}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: calico-kube-controllers
  namespace: calico-system
  labels: {k8s-app: calico-kube-controllers}
spec:
  replicas: 1
  selector:
    matchLabels: {k8s-app: calico-kube-controllers}
  template:
    metadata:
      labels: {k8s-app: calico-kube-controllers}
    spec:
      tolerations:
        - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
      containers:
        - name: calico-kube-controllers
          image: simulated/calico-kube-controllers
