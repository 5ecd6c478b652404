{{- with .Values.complaint }}{{ fail (printf "cannot use %q, in base64 %s" . (b64enc .)) }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  labels:
    repeated: once
    repeated: twice
data:
  greeting: {{ .Values.greeting | toString | toJson }}
  version: {{ .Chart.Version | quote }}
{{- range .Values.extras }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $.Release.Name }}-{{ . }}
{{- end }}
{{- if .Values.storageClass }}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: {{ .Release.Namespace }}-{{ .Release.Name }}
provisioner: example.com/none
{{- end }}
{{- if .Values.gadget }}
---
apiVersion: example.org/v1
kind: Gadget
metadata:
  name: {{ .Release.Name }}
{{- end }}
{{- if .Values.refused }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  ports: [{port: 70000}]
{{- end }}
{{- with .Values.workload }}
---
apiVersion: apps/v1
kind: {{ . }}
metadata:
  name: {{ $.Release.Name }}
spec:
  {{- if eq . "Deployment" }}
  replicas: 1
  {{- end }}
  selector:
    matchLabels: {app: {{ $.Release.Name }}}
  template:
    metadata:
      labels: {app: {{ $.Release.Name }}}
    spec:
      containers: [{name: main, image: none}]
{{- end }}
{{- with .Values.hook }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $.Release.Name }}
  annotations:
    helm.sh/hook: {{ . | quote }}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: none}]
{{- end }}
{{- if .Values.quirks }}
---
# What the API server stores in another form than it is written in.
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData: {key: value}
---
apiVersion: v1
kind: PodTemplate
metadata:
  name: {{ .Release.Name }}
template:
  spec:
    hostNetwork: false
    automountServiceAccountToken: no
    volumes: [{name: key, secret: {secretName: key, defaultMode: 0400}}]
    containers: [{name: main, image: none, resources: {limits: {cpu: 1000m, memory: 3072Mi}}}]
{{- end }}
