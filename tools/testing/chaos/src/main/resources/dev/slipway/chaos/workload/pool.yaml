apiVersion: slipway.dev/v1alpha1
kind: MachineTemplate
metadata: {name: worker}
spec:
  hostSelector: {matchLabels: {role: worker}}
---
apiVersion: slipway.dev/v1alpha1
kind: MachinePool
metadata: {name: edge-worker}
spec:
  clusterRef: edge
  instanceTemplate: worker
  targetSize: 2
  distributionPolicy: {targetShape: BALANCED}
  namedPorts: {talos: 50000}
  healthCheck:
    checkIntervalSec: 2
    timeoutSec: 2
    tcp: {portName: talos}
  autoHealing: {initialDelaySec: 30}
  updatePolicy:
    maxSurge: {fixed: 1}
    maxUnavailable: {fixed: 1}
  waitForInstances: {enabled: true, status: UPDATED}
