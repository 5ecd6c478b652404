apiVersion: v1
kind: Secret
metadata: {name: dial-values}
stringData: {values.yaml: "password: @MARK@"}
---
apiVersion: slipway.dev/v1alpha1
kind: AddonSet
metadata: {name: edge-base}
spec:
  clusterRef: edge
  calico: {version: v3.32.0, repository: "@EXAMPLES@"}
  releases:
    - name: dial
      repository: "@CHARTS@"
      chart: dial
      namespace: dial
      valuesFrom: [{name: dial-values, key: values.yaml}]
      values: {version: 0}
