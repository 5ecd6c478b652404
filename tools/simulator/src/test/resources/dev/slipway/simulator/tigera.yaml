apiVersion: apps/v1
kind: Deployment
metadata: {name: tigera-operator, namespace: kube-system}
spec:
  selector:
    matchLabels: {app: tigera-operator}
  template:
    metadata:
      labels: {app: tigera-operator}
    spec:
      hostNetwork: true
      tolerations: [{operator: Exists}]
      containers:
        - {name: main, image: "tigera/operator:v1", args: [-manage-crds=true]}
