greeting: hello
# The ends of the names of more ConfigMaps.
extras: []
# The events of a hook Job. With no kubelet, helm waits there until the test completes it.
hook: ""
# Deployment or DaemonSet.
workload: ""
storageClass: false
# Adds a custom resource, whose definition the chart lacks.
gadget: false
# Adds an object that the API server refuses, after the others are applied.
refused: false
# Fails the rendering with an error that quotes this.
complaint: ""
quirks: false
