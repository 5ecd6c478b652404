# Three control planes on bonded static addresses. The simulated rack's network is loopback.
apiVersion: slipway.dev/v1alpha1
kind: AddressPool
metadata:
  name: rack-1
spec:
  subnet: 127.10.0.0/24
  ranges: [127.10.0.20-127.10.0.199]
  gateway: 127.10.0.1
  nameservers: [127.10.0.2]
---
apiVersion: slipway.dev/v1alpha1
kind: Cluster
metadata:
  name: rack
spec:
  controlPlaneEndpoint: {host: 127.10.0.10, port: 16445, vip: true} # On real servers, leave out the port.
  talosVersion: v1.12.6
  kubernetesVersion: v1.34.3
  talosImage:
    url: http://images.example.com/talos/v1.12.6/openstack-amd64.raw
    checksum: http://images.example.com/talos/v1.12.6/sha256sum.txt
  hostNetwork:
    links:
      - name: uplink
        nics: [eth0, eth1]
        bond: {mode: 802.3ad}
        vlan: 100
        mtu: 9000
        addressPoolRefs: [rack-1]
  controlPlaneConfig:
    strategicPatches:
      # Cilium takes the place of both.
      - cluster: {network: {cni: {name: none}}, proxy: {disabled: true}}
---
apiVersion: slipway.dev/v1alpha1
kind: Machine
metadata:
  name: rack-cp-1
spec:
  clusterRef: rack
  role: controlplane
  bootstrap: true
  hostSelector: {}
---
apiVersion: slipway.dev/v1alpha1
kind: Machine
metadata:
  name: rack-cp-2
spec:
  clusterRef: rack
  role: controlplane
  hostSelector: {}
---
apiVersion: slipway.dev/v1alpha1
kind: Machine
metadata:
  name: rack-cp-3
spec:
  clusterRef: rack
  role: controlplane
  hostSelector: {}
