# Each version changes one object, adds another, and withdraws the one that the last version added.
apiVersion: slipway.dev/v1alpha1
kind: Application
metadata: {name: "@NAME@"}
spec:
  clusterRef: edge
  targetNamespace: "@NAME@"
  source:
    inline:
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: note}, data: {version: "@VERSION@"}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: "page-@VERSION@"}}
