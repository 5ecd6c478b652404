{{- $name := printf "%s-gateway" .Release.Name }}
{{- $scope := dict "Release" .Release "Chart" .Chart "service" "gateway" "name" $name }}
apiVersion: v1
kind: Service
{{ include "slipway.metadata" $scope }}
spec:
  type: {{ .Values.gateway.serviceType }}
  selector: {{- include "slipway.selector" $scope | nindent 4 }}
  ports:
    - {name: api, port: 8080, targetPort: http}
{{- with .Values.gateway.access }}
---
apiVersion: v1
kind: ConfigMap
{{ include "slipway.metadata" $scope }}
data:
  access.yaml: {{ toPrettyJson . | toJson }}
{{- end }}
{{- with .Values.gateway.ingress }}
{{- if .host }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
{{ include "slipway.metadata" $scope }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  # Always, since every request carries a token. With no Secret, the controller's own certificate.
  tls:
    - hosts: [{{ quote .host }}]
      {{- with .tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          {{- /* Not the rest of /q: metrics name every team's resources, and need no token. */}}
          {{- range $path, $type := dict "/" "Exact" "/api" "Prefix" "/console" "Prefix" "/q/openapi" "Prefix" "/q/asyncapi" "Prefix" }}
          - path: {{ $path }}
            pathType: {{ $type }}
            backend:
              service: {name: {{ $name }}, port: {name: api}}
          {{- end }}
{{- end }}
{{- end }}
