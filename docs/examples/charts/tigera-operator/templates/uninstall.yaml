apiVersion: batch/v1
kind: Job
metadata:
  name: tigera-operator-uninstall
  annotations:
    helm.sh/hook: pre-delete
spec:
  template:
    spec:
      restartPolicy: Never
      hostNetwork: true
      tolerations: [{operator: Exists, effect: NoSchedule}]
      containers:
        - name: main
          image: simulated/tigera-operator-uninstall
