# The template has no hostNetwork of its own, so its members get the Cluster's.
apiVersion: slipway.dev/v1alpha1
kind: MachineTemplate
metadata:
  name: rack-worker-v1
spec:
  hostSelector: {minCpus: 4}
---
apiVersion: slipway.dev/v1alpha1
kind: MachinePool
metadata:
  name: rack-worker
spec:
  clusterRef: rack
  instanceTemplate: rack-worker-v1
  targetSize: 2
  waitForInstances: {enabled: true, status: UPDATED}
