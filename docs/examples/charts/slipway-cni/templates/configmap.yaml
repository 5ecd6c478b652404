apiVersion: v1
kind: ConfigMap
metadata:
  name: slipway-cni
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/name: slipway-cni
data:
  podSubnet: {{ required "podSubnet must be set" .Values.podSubnet | quote }}
