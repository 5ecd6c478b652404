# An example of values for the chart in deploy/helm. The tests install it.
image:
  repository: registry.example.com/slipway

namespaces: [default, metal3]

kafka:
  bootstrapServers: kafka.example.com:9093
  tls: {caSecret: kafka-ca}
  topics: {replicas: 3}

database:
  host: postgres.example.com
  caSecret: postgres-ca

prometheus:
  url: https://prometheus.example.com
  namespaces: [default]
  credentialsSecret: prometheus-login

tracing:
  endpoint: http://collector.monitoring:4318

gateway:
  access:
    oidc:
      issuer: https://id.example.com/realms/staff
      audience: slipway
      bindings:
        - {groups: [platform], role: admin, namespaces: ["*"]}
    topics:
      - {name: ci, role: operator, namespaces: [default]}
  ingress:
    host: slipway.example.com
    className: nginx
    tlsSecret: slipway-tls
    annotations:
      nginx.ingress.kubernetes.io/proxy-body-size: 32m # the gateway's own limit

talos:
  backupsClaim: slipway-backups

services:
  gateway:
    replicas: 3
  talos:
    egress:
      - ports: [{port: 50000}] # the Talos API
  pools:
    egress:
      - to: [{ipBlock: {cidr: 192.0.2.0/24}}] # the servers, for health checks
  addons:
    egress:
      - ports: [{port: 22}] # git servers, for their host keys
  reconciler:
    autoscaling: {enabled: true, maxReplicas: 6}
    egress:
      - ports: [{port: 22}] # git over SSH

networkPolicy:
  gatewayFrom:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: ingress-nginx}
  egress:
    # Kafka, PostgreSQL, Kubernetes API servers, and the collector
    - ports: [{port: 9093}, {port: 5432}, {port: 6443}, {port: 4318}]
    # HTTPS: the OIDC issuer, Prometheus, webhooks, git, charts and S3
    - ports: [{port: 443}]

serviceMonitor:
  enabled: true
