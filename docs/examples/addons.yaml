# The charts in ./charts are small stand-ins for simulated servers. For the real ones, leave out each `repository`.
apiVersion: slipway.dev/v1alpha1
kind: AddonSet
metadata:
  name: edge-base
spec:
  clusterRef: edge
  calico:
    version: v3.32.0
    repository: file:./charts # The CLI reads a relative file URL from this file's folder.
  openebs:
    version: 4.4.0
    repository: file:./charts
  argocd:
    version: 9.1.0
    repository: file:./charts
