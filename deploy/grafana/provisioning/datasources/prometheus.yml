apiVersion: 1
datasources:
  - name: Prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    basicAuth: true
    basicAuthUser: slipway
    secureJsonData: {basicAuthPassword: $PROMETHEUS_PASSWORD}
    isDefault: true
    jsonData: {timeInterval: 15s}
