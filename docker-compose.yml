# Slipway on one server. Run `make images` first; docs/operations/deploy.md has the rest.
name: slipway

x-settings: &settings
  KAFKA_BOOTSTRAP_SERVERS: kafka:19092
  KAFKA_SECURITY_PROTOCOL: SASL_PLAINTEXT
  KAFKA_SASL_MECHANISM: PLAIN
  KAFKA_SASL_JAAS_CONFIG: &kafka-login >-
    org.apache.kafka.common.security.plain.PlainLoginModule required
    username="slipway" password="${SLIPWAY_KAFKA_PASSWORD:?set it in .env}";
  SLIPWAY_DATABASE_URL: postgresql://postgres:5432/slipway
  SLIPWAY_DATABASE_USER: slipway
  SLIPWAY_DATABASE_PASSWORD: ${SLIPWAY_DATABASE_PASSWORD:?set it in .env}
  SLIPWAY_MANAGEMENT_KUBECONFIG: /etc/slipway/management/kubeconfig
  SLIPWAY_PUBLIC_URL: ${SLIPWAY_PUBLIC_URL:-http://127.0.0.1:8080}
  QUARKUS_LOG_CONSOLE_JSON_ENABLED: "true"
  OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-}

x-management-access: &management-access ${SLIPWAY_MANAGEMENT_DIR:-management-access}:/etc/slipway/management:ro

x-prometheus-client: &prometheus-client
  environment:
    <<: *settings
    SLIPWAY_PROMETHEUS_URL: http://prometheus:9090
    SLIPWAY_PROMETHEUS_NAMESPACES: ${SLIPWAY_PROMETHEUS_NAMESPACES:-default}
    SLIPWAY_PROMETHEUS_CREDENTIALS_DIR: /etc/slipway/prometheus
  volumes: [*management-access, /tmp, "prometheus-login:/etc/slipway/prometheus:ro"]

x-service: &service
  environment: *settings
  volumes: [*management-access, /tmp]
  restart: unless-stopped
  logging: {driver: local}
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  mem_limit: 1g
  stop_grace_period: 30s
  depends_on:
    kafka: {condition: service_healthy}
    postgres: {condition: service_healthy}
    prepare: {condition: service_completed_successfully}
    kafka-acls: {condition: service_completed_successfully}
    prometheus-login: {condition: service_completed_successfully}
  healthcheck:
    # The image need have no HTTP client.
    test:
      - CMD
      - bash
      - -c
      - >-
        exec 3<>/dev/tcp/127.0.0.1/$${QUARKUS_HTTP_PORT:-8080}
        && printf 'GET /q/health/ready HTTP/1.0\r\nHost: localhost\r\n\r\n' >&3
        && read -r _ status _ <&3 && [ "$$status" = 200 ]
    interval: 5s
    start_period: 3m

services:
  gateway:
    <<: *service
    image: ${SLIPWAY_REPOSITORY:-slipway}/gateway:${SLIPWAY_TAG:-0.1.0-SNAPSHOT}
    environment:
      <<: *settings
      SLIPWAY_TOKEN: ${SLIPWAY_TOKEN:?set it in .env}
      SLIPWAY_ACCESS_FILE: ${SLIPWAY_ACCESS_FILE:+/etc/slipway/access.yaml}
      SLIPWAY_OIDC_CLIENT_SECRET: ${SLIPWAY_OIDC_CLIENT_SECRET:-}
      SLIPWAY_BRIDGE_ROLE: ${SLIPWAY_BRIDGE_ROLE:-operator}
      SLIPWAY_BRIDGE_NAMESPACES: ${SLIPWAY_BRIDGE_NAMESPACES:-*}
    volumes: [*management-access, /tmp, "${SLIPWAY_ACCESS_FILE:-/dev/null}:/etc/slipway/access.yaml:ro"]
    ports: ["127.0.0.1:8080:8080"]
  inventory:
    <<: *service
    image: ${SLIPWAY_REPOSITORY:-slipway}/inventory:${SLIPWAY_TAG:-0.1.0-SNAPSHOT}
  talos:
    <<: *service
    image: ${SLIPWAY_REPOSITORY:-slipway}/talos:${SLIPWAY_TAG:-0.1.0-SNAPSHOT}
    environment:
      <<: *settings
      SLIPWAY_TALOS_BACKUPS_DIR: /var/lib/slipway/backups
    volumes: [*management-access, /tmp, "backups:/var/lib/slipway/backups"]
  pools:
    <<: [*prometheus-client, *service]
    image: ${SLIPWAY_REPOSITORY:-slipway}/pools:${SLIPWAY_TAG:-0.1.0-SNAPSHOT}
  addons:
    <<: *service
    image: ${SLIPWAY_REPOSITORY:-slipway}/addons:${SLIPWAY_TAG:-0.1.0-SNAPSHOT}
    mem_limit: 2g
  reconciler:
    <<: *service
    image: ${SLIPWAY_REPOSITORY:-slipway}/reconciler:${SLIPWAY_TAG:-0.1.0-SNAPSHOT}
    mem_limit: 3g
  promotion:
    <<: [*prometheus-client, *service]
    image: ${SLIPWAY_REPOSITORY:-slipway}/promotion:${SLIPWAY_TAG:-0.1.0-SNAPSHOT}

  kafka:
    image: &kafka apache/kafka:4.1.2
    restart: unless-stopped
    logging: {driver: local}
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: SERVICES://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: SERVICES://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: SERVICES:SASL_PLAINTEXT,HOST:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT
      KAFKA_SASL_ENABLED_MECHANISMS: PLAIN
      KAFKA_SASL_MECHANISM_INTER_BROKER_PROTOCOL: PLAIN
      KAFKA_SASL_MECHANISM_CONTROLLER_PROTOCOL: PLAIN
      KAFKA_LISTENER_NAME_SERVICES_PLAIN_SASL_JAAS_CONFIG: &only-slipway >-
        org.apache.kafka.common.security.plain.PlainLoginModule required
        username="slipway" password="${SLIPWAY_KAFKA_PASSWORD}" user_slipway="${SLIPWAY_KAFKA_PASSWORD}";
      KAFKA_LISTENER_NAME_CONTROLLER_PLAIN_SASL_JAAS_CONFIG: *only-slipway
      KAFKA_LISTENER_NAME_HOST_PLAIN_SASL_JAAS_CONFIG: >-
        org.apache.kafka.common.security.plain.PlainLoginModule required
        user_slipway="${SLIPWAY_KAFKA_PASSWORD}"
        user_publisher="${KAFKA_PUBLISHER_PASSWORD:?set it in .env}"
        user_reader="${KAFKA_READER_PASSWORD:?set it in .env}";
      KAFKA_AUTHORIZER_CLASS_NAME: org.apache.kafka.metadata.authorizer.StandardAuthorizer
      KAFKA_SUPER_USERS: User:slipway
      KAFKA_INTER_BROKER_LISTENER_NAME: SERVICES
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    volumes: ["kafka:/var/lib/kafka/data"]
    ports: ["127.0.0.1:9092:9092"]
    healthcheck:
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/19092"]
      interval: 5s
      start_period: 2m

  # Says what a publisher and a reader may do, and ends.
  kafka-acls:
    image: *kafka
    depends_on:
      kafka: {condition: service_healthy}
    environment: {BROKER: "kafka:19092", LOGIN: *kafka-login}
    entrypoint: [bash, /kafka-acls.sh]
    volumes: ["./deploy/compose/kafka-acls.sh:/kafka-acls.sh:ro"]

  postgres:
    image: &postgres postgres:18
    restart: unless-stopped
    logging: {driver: local}
    # Each instance of a service keeps up to 20 connections.
    command: [postgres, -c, max_connections=400]
    environment:
      POSTGRES_DB: slipway
      POSTGRES_USER: slipway
      POSTGRES_PASSWORD: ${SLIPWAY_DATABASE_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=slipway]
      interval: 5s
      start_period: 2m

  # A Kubernetes API server with no Node. It holds the Secrets of every cluster.
  management:
    image: &k3s rancher/k3s:v1.34.3-k3s1
    restart: unless-stopped
    logging: {driver: local}
    hostname: management
    command:
      - server
      - --disable-agent
      - --disable=coredns,servicelb,traefik,local-storage,metrics-server
      - --disable-cloud-controller
      - --disable-helm-controller
      - --disable-network-policy
      - --egress-selector-mode=disabled
      - --tls-san=management
      - --write-kubeconfig=/var/lib/rancher/k3s/kubeconfig
    volumes: ["management:/var/lib/rancher/k3s"]
    healthcheck:
      test: [CMD, kubectl, --kubeconfig=/var/lib/rancher/k3s/kubeconfig, get, namespace, default]
      interval: 10s
      start_period: 3m

  # Hands the kubeconfig and the backups' volume to the services' user, and ends.
  prepare:
    image: *k3s
    network_mode: none
    depends_on:
      management: {condition: service_healthy}
    entrypoint:
      - /bin/sh
      - -ec
      - |
        umask 077
        sed 's|https://127.0.0.1:|https://management:|' /management/kubeconfig >/access/kubeconfig
        chown 65532:65532 /access/kubeconfig /backups
    volumes: ["management:/management:ro", "management-access:/access", "backups:/backups"]

  # Writes the login for Prometheus and its clients, and ends. This image's Perl can hash with bcrypt.
  prometheus-login:
    image: *postgres
    network_mode: none
    environment:
      PASSWORD: ${PROMETHEUS_PASSWORD:?set it in .env}
      TOKEN: ${METRICS_TOKEN:-}
    working_dir: /login
    entrypoint: [bash, /prometheus-login.sh]
    volumes: ["./deploy/compose/prometheus-login.sh:/prometheus-login.sh:ro", "prometheus-login:/login"]

  prometheus:
    image: prom/prometheus:v3.5.0
    depends_on:
      prometheus-login: {condition: service_completed_successfully}
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.config.file=/etc/prometheus/login/web.yml
    restart: unless-stopped
    logging: {driver: local}
    volumes:
      - ./deploy/compose/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/prometheus:/etc/prometheus/rules:ro
      - prometheus-login:/etc/prometheus/login:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    image: grafana/grafana:12.2.0
    restart: unless-stopped
    logging: {driver: local}
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in .env}
      PROMETHEUS_PASSWORD: ${PROMETHEUS_PASSWORD}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]

volumes:
  kafka:
  postgres:
  management:
  management-access:
  backups:
  prometheus:
  prometheus-login:
  grafana:
