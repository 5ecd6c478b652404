apiVersion: slipway.dev/v1alpha1
kind: Application
metadata: {name: guest}
spec:
  clusterRef: edge
  targetNamespace: guest
  source:
    inline:
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: "visit-@VISIT@"}}
