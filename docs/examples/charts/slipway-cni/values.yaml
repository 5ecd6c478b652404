# The range that Pods get their addresses from. Give the Cluster's own.
podSubnet: 10.244.0.0/16

# Simulated servers pull no image.
image: registry.k8s.io/pause:3.10
