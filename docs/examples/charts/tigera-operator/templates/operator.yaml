# Once this runs, the simulator makes calico-node and calico-kube-controllers, as the real operator does.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tigera-operator
spec:
  replicas: 1
  selector:
    matchLabels: {app: tigera-operator}
  template:
    metadata:
      labels: {app: tigera-operator}
    spec:
      hostNetwork: true
      tolerations: [{operator: Exists, effect: NoSchedule}]
      containers:
        - name: main
          image: simulated/tigera-operator:{{ .Values.tigeraOperator.version }}
          args: ["-manage-crds={{ .Values.manageCRDs }}"]
