{{- if .Values.redisSecretInit.enabled }}
apiVersion: batch/v1
kind: Job
metadata:
  name: argocd-redis-secret-init
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: simulated/argocd-redis-secret-init
{{- end }}
