# What each service may do in the management cluster: `namespaced` in the namespaces that the values
# list, and `cluster` everywhere. Workload clusters are reached with their own kubeconfigs.
gateway:
  cluster:
    # The bridge. A custom resource outside the listed namespaces is told so in its status.
    - {apiGroups: [slipway.dev], resources: ["*"], verbs: [get, list, watch]}
    - {apiGroups: [slipway.dev], resources: ["*/status"], verbs: [update]}
  namespaced:
    # Users' Secrets, and material that it moves out of specs, which goes by label.
    - {apiGroups: [""], resources: [secrets], verbs: [get, list, create, update, delete]}
inventory:
  cluster:
    - {apiGroups: [metal3.io], resources: [baremetalhosts], verbs: [list, watch]}
  namespaced:
    - {apiGroups: [metal3.io], resources: [baremetalhosts], verbs: [get, patch]}
    # Config drives.
    - {apiGroups: [""], resources: [secrets], verbs: [get, create, update, delete]}
talos:
  namespaced:
    # Secrets bundles, machine configs and kubeconfigs. It lists its own to clean up.
    - {apiGroups: [""], resources: [secrets], verbs: [get, list, create, update, delete]}
pools: &readsSecrets
  namespaced:
    - {apiGroups: [""], resources: [secrets], verbs: [get]}
addons:
  namespaced:
    # It watches each Secret that a release takes values from.
    - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch]}
reconciler: *readsSecrets
promotion: *readsSecrets
