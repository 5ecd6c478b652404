{{/* A service's variables, as a map. One that is a map itself names a Secret's key. */}}
{{- define "slipway.settings" -}}
QUARKUS_LOG_CONSOLE_JSON_ENABLED: "true"
{{- with .Values.kafka }}
KAFKA_BOOTSTRAP_SERVERS: {{ required "kafka.bootstrapServers is required" .bootstrapServers | quote }}
KAFKA_SECURITY_PROTOCOL: {{ ternary "SASL_" "" .sasl.enabled }}{{ ternary "SSL" "PLAINTEXT" .tls.enabled }}
{{- if .tls.caSecret }}
{{- if not .tls.enabled }}{{ fail "kafka.tls.caSecret is set, but kafka.tls.enabled is false" }}{{ end }}
KAFKA_SSL_TRUSTSTORE_TYPE: PEM
KAFKA_SSL_TRUSTSTORE_LOCATION: /etc/slipway/kafka/ca.crt
{{- end }}
{{- if .sasl.enabled }}
KAFKA_SASL_MECHANISM: {{ .sasl.mechanism | quote }}
KAFKA_SASL_JAAS_CONFIG: {name: {{ $.own.kafkaSecret | quote }}, key: sasl.jaas.config}
{{- end }}
SLIPWAY_TOPICS_PREFIX: {{ .topics.prefix | quote }}
SLIPWAY_TOPICS_PARTITIONS: {{ .topics.partitions }}
{{- with .topics.replicas }}
SLIPWAY_TOPICS_REPLICAS: {{ . }}
{{- end }}
{{- end }}

{{- with .Values.database }}
{{- if and .caSecret (eq .sslmode "disable") }}{{ fail "database.caSecret is set, but database.sslmode is disable" }}{{ end }}
{{- $authority := ternary "" "&sslrootcert=/etc/slipway/database/ca.crt" (empty .caSecret) }}
SLIPWAY_DATABASE_URL: {{ printf "postgresql://%s:%d/%s?sslmode=%s%s" (required "database.host is required" .host) (int .port) .name .sslmode $authority | quote }}
SLIPWAY_DATABASE_USER: {name: {{ $.own.databaseSecret | quote }}, key: username}
SLIPWAY_DATABASE_PASSWORD: {name: {{ $.own.databaseSecret | quote }}, key: password}
{{- end }}

{{- if include "slipway.queriesPrometheus" . }}
{{- with .Values.prometheus.url }}
SLIPWAY_PROMETHEUS_URL: {{ quote . }}
SLIPWAY_PROMETHEUS_NAMESPACES: {{ join "," $.Values.prometheus.namespaces | required "prometheus.namespaces must list the namespaces that prometheus.url serves" | quote }}
{{- end }}
{{- with .Values.prometheus.tenant }}
SLIPWAY_PROMETHEUS_TENANT: {{ quote . }}
{{- end }}
{{- if .Values.prometheus.credentialsSecret }}
SLIPWAY_PROMETHEUS_CREDENTIALS_DIR: /etc/slipway/prometheus
{{- end }}
{{- end }}

{{- if .Values.gateway.publicUrl }}
SLIPWAY_PUBLIC_URL: {{ quote .Values.gateway.publicUrl }}
{{- else if and .Values.gateway.ingress.host (not (hasPrefix "*" .Values.gateway.ingress.host)) }}
SLIPWAY_PUBLIC_URL: {{ printf "https://%s" .Values.gateway.ingress.host | quote }}
{{- end }}

{{- with .Values.tracing.endpoint }}
OTEL_EXPORTER_OTLP_ENDPOINT: {{ quote . }}
{{- end }}

{{- if eq .service "gateway" }}
{{- if .Values.gateway.tokenSecret }}
SLIPWAY_TOKEN: {name: {{ .Values.gateway.tokenSecret | quote }}, key: token}
{{- else if not .Values.gateway.access.oidc }}
{{- fail "gateway.tokenSecret is required without gateway.access.oidc" }}
{{- end }}
{{- if .Values.gateway.access }}
SLIPWAY_ACCESS_FILE: /etc/slipway/access/access.yaml
{{- end }}
{{- with .Values.gateway.oidcClientSecret }}
SLIPWAY_OIDC_CLIENT_SECRET: {name: {{ quote . }}, key: clientSecret}
{{- end }}
SLIPWAY_BRIDGE_ROLE: {{ .Values.gateway.bridgeRole }}
{{- if not .Values.allNamespaces }}
SLIPWAY_BRIDGE_NAMESPACES: {{ uniq .Values.namespaces | join "," | required "namespaces must name one, unless allNamespaces is true" | quote }}
{{- end }}
{{- end }}
{{- if and (eq .service "talos") .Values.talos.backupsClaim }}
SLIPWAY_TALOS_BACKUPS_DIR: /var/lib/slipway/backups
{{- end }}
{{- end }}

{{/* The volumes that those variables point into, by name. */}}
{{- define "slipway.volumes" -}}
scratch:
  path: /tmp
  source: {emptyDir: {sizeLimit: {{ .own.scratchSize | quote }}}}
{{- /* Only ca.crt: such a Secret often holds a server's key as well. */}}
{{- range $name, $secret := dict "kafka" .Values.kafka.tls.caSecret "database" .Values.database.caSecret }}
{{- if $secret }}
{{ $name }}:
  path: /etc/slipway/{{ $name }}
  source: {secret: {secretName: {{ quote $secret }}, items: [{key: ca.crt, path: ca.crt}]}}
{{- end }}
{{- end }}
{{- if and (include "slipway.queriesPrometheus" .) .Values.prometheus.credentialsSecret }}
prometheus:
  path: /etc/slipway/prometheus
  source: {secret: {secretName: {{ quote .Values.prometheus.credentialsSecret }}}}
{{- end }}
{{- if and (eq .service "gateway") .Values.gateway.access }}
access:
  path: /etc/slipway/access
  source: {configMap: {name: {{ .name }}}}
{{- end }}
{{- if and (eq .service "talos") .Values.talos.backupsClaim }}
backups:
  path: /var/lib/slipway/backups
  source: {persistentVolumeClaim: {claimName: {{ quote .Values.talos.backupsClaim }}}}
{{- end }}
{{- end }}

{{- define "slipway.queriesPrometheus" -}}
{{ if has .service (list "pools" "promotion") }}true{{ end }}
{{- end }}
