apiVersion: slipway.dev/v1alpha1
kind: Application
metadata:
  name: shop
spec:
  clusterRef: edge
  targetNamespace: shop
  source:
    git:
      url: file:../.. # The git repository that this file is in. Only commits count.
      path: docs/examples/shop
  dependsOn:
    - {kind: AddonSet, name: edge-base}
  sync:
    interval: 5s
