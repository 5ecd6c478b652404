apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  annotations:
    slipway.dev/wave: "-1" # Before the Deployment that reads it.
data:
  GREETING: Welcome aboard
