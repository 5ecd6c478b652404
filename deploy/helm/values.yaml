# docs/operations/deploy.md walks through an installation.
# Every Secret named here is one of yours, in the release's namespace.

image:
  # A service's image is REPOSITORY/SERVICE:TAG, as `make images` names it.
  repository: slipway
  # Left empty, the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Where the services may use Secrets and take hosts: each namespace that holds your Slipway
# resources or your BareMetalHosts. They must exist.
namespaces: [default]
# Grants the same in every namespace instead, and lets Slipway create those that are missing.
allNamespaces: false

kafka:
  # Required. HOST:PORT, or several with commas.
  bootstrapServers: ""
  tls:
    enabled: true
    # With ca.crt. Left empty, the authorities that Java trusts.
    caSecret: ""
  sasl:
    enabled: true
    mechanism: SCRAM-SHA-512
  topics:
    prefix: slipway.
    # For topics that have to be created. With 0 replicas: 3, or as many as there are brokers.
    partitions: 4
    replicas: 0

database:
  # Required.
  host: ""
  port: 5432
  name: slipway
  # verify-full, verify-ca, require or disable
  sslmode: verify-full
  # With ca.crt. Left empty, the authorities that Java trusts.
  caSecret: ""

# The Prometheus of a spec that names none.
prometheus:
  url: ""
  # The namespaces that it serves, each as NAMESPACE or NAMESPACE=TENANT. "*" stands for all others.
  # Their operators can read all that the tenant can. Required with url.
  namespaces: []
  # For a namespace that is listed without a tenant. Left empty, the namespace's own name.
  tenant: ""
  # With token, or username and password; ca.crt; tls.crt and tls.key.
  credentialsSecret: ""

tracing:
  # A collector's OTLP/HTTP address, such as http://collector.monitoring:4318.
  endpoint: ""

gateway:
  # With token: at least 16 characters, and it may do everything. With an OIDC issuer it may be "".
  tokenSecret: slipway-token
  # The access file of docs/operations/access.md: `oidc` and `topics`.
  access: {}
  # With clientSecret, if the OIDC issuer gave the gateway's client one.
  oidcClientSecret: ""
  # The role of custom resources in `namespaces`: operator, admin, or viewer to refuse them all.
  bridgeRole: operator
  # Where people reach the gateway, for sign-in and for links in notifications. Left empty,
  # https:// and ingress.host.
  publicUrl: ""
  serviceType: ClusterIP
  ingress:
    # Left empty, there is no Ingress.
    host: ""
    className: ""
    tlsSecret: ""
    annotations: {}

talos:
  # A PersistentVolumeClaim for the etcd snapshots of Clusters that name no bucket. With more than
  # one replica it must be ReadWriteMany.
  backupsClaim: ""

# For every service. An entry of `services` overrides any of these; maps merge and lists replace.
defaults:
  replicas: 2
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 8
    # Percent of the requested CPU.
    targetCpu: 75
    # More metrics, as a HorizontalPodAutoscaler takes them.
    metrics: []
  maxUnavailable: 1
  resources:
    # docs/reference/performance.md has the measurements behind these.
    requests: {cpu: 200m, memory: 512Mi}
    # The heap may take half of it.
    limits: {memory: 1Gi}
  # Of /tmp, which holds git repositories, charts and snapshots on their way.
  scratchSize: 2Gi
  # With sasl.jaas.config.
  kafkaSecret: slipway-kafka
  # With username and password.
  databaseSecret: slipway-database
  # Settings of docs/reference/settings.md, as NAME: value. They override the chart's own.
  env: {}
  # More of them, as a container's envFrom.
  envFrom: []
  volumes: []
  volumeMounts: []
  # NetworkPolicy rules for what this service alone may dial; see networkPolicy.egress.
  egress: []
  podAnnotations: {}
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []

services:
  gateway: {}
  inventory: {}
  talos:
    scratchSize: 10Gi
  pools: {}
  addons:
    resources:
      requests: {memory: 640Mi}
      limits: {memory: 2Gi}
  reconciler:
    scratchSize: 10Gi
    resources:
      requests: {cpu: 500m, memory: 768Mi}
      limits: {memory: 3Gi}
  promotion: {}

networkPolicy:
  enabled: true
  # Who may reach the gateway. Clients of a LoadBalancer need an ipBlock here.
  gatewayFrom:
    - namespaceSelector: {}
  # Who may read the services' metrics.
  metricsFrom:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
  # Rules for what every service dials: Kafka, PostgreSQL and the API server. While this is empty,
  # a service with no `egress` of its own may dial anything. DNS is always allowed. Once it has a
  # rule, services.pools.egress must name every server that a pool may probe.
  egress: []

# Needs the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
  # A Secret whose key `token` holds a viewer's token. With it, alerts name their resource.
  tokenSecret: ""
