{{- $scope := dict "Release" .Release "Chart" .Chart "name" (printf "%s-metrics" .Release.Name) }}
apiVersion: v1
kind: Service
{{ include "slipway.metadata" $scope }}
spec:
  clusterIP: None
  # A Pod that is not ready is the one whose metrics matter.
  publishNotReadyAddresses: true
  selector: {{- include "slipway.selector" $scope | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: http}
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "slipway.metadata" $scope }}
    {{- with .Values.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels: {{- include "slipway.selector" $scope | nindent 6 }}
  endpoints:
    - port: metrics
      path: /q/metrics
      interval: {{ quote .Values.serviceMonitor.interval }}
      # The same job and service labels as under `slipway up`.
      honorLabels: true
      relabelings:
        - {action: replace, targetLabel: job, replacement: slipway}
        - action: replace
          targetLabel: service
          sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]
    {{- if .Values.serviceMonitor.tokenSecret }}
    - port: metrics
      path: /api/v1/metrics
      interval: {{ quote .Values.serviceMonitor.interval }}
      authorization:
        credentials: {name: {{ quote .Values.serviceMonitor.tokenSecret }}, key: token}
      honorLabels: true
      relabelings:
        - {action: keep, regex: gateway, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]}
        - {action: replace, targetLabel: job, replacement: slipway-resources}
    {{- end }}
{{- end }}
