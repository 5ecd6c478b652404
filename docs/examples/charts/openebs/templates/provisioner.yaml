apiVersion: apps/v1
kind: Deployment
metadata:
  name: openebs-localpv-provisioner
spec:
  replicas: 1
  selector:
    matchLabels: {app: openebs-localpv-provisioner}
  template:
    metadata:
      labels: {app: openebs-localpv-provisioner}
    spec:
      containers:
        - name: main
          image: simulated/provisioner-localpv:{{ index .Values "localpv-provisioner" "localpv" "image" "tag" }}
