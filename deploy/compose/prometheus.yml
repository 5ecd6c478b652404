global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files:
  - /etc/prometheus/rules/*.rules.yml
scrape_configs:
  - job_name: slipway
    metrics_path: /q/metrics
    honor_labels: true
    # By DNS, so that each container of a scaled service is a target.
    dns_sd_configs:
      - names: [gateway, inventory, talos, pools, addons, reconciler, promotion]
        type: A
        port: 8080
    relabel_configs:
      - {source_labels: [__meta_dns_name], target_label: service}
  # The names of resources, for alerts. It is down until METRICS_TOKEN is set.
  - job_name: slipway-resources
    metrics_path: /api/v1/metrics
    honor_labels: true
    authorization: {credentials_file: /etc/prometheus/login/token}
    static_configs:
      - targets: ["gateway:8080"]
