apiVersion: slipway.dev/v1alpha1
kind: Application
metadata: {name: "@NAME@"}
spec:
  clusterRef: edge
  targetNamespace: "@NAME@"
  source: {git: {url: "@URL@"}}
  sync: {interval: 3s}
  @MORE@
