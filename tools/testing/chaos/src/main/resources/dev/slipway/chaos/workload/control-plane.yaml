---
apiVersion: slipway.dev/v1alpha1
kind: Machine
metadata: {name: "edge-cp-@NUMBER@"}
spec:
  clusterRef: edge
  role: controlplane
  bootstrap: @BOOTSTRAP@
  bareMetalHostRef: {name: "host-@NUMBER@", namespace: default}
