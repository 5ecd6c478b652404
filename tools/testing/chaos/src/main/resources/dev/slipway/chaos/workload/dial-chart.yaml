apiVersion: v1
kind: ConfigMap
metadata: {name: note}
data: {version: "{{ .Values.version }}"}
---
apiVersion: v1
kind: Secret
metadata: {name: login}
stringData: {password: "{{ .Values.password }}"}
