# One resource of each kind that users write. Port 9418 is SourceServer's.
apiVersion: slipway.dev/v1alpha1
kind: Cluster
metadata:
  name: edge
  labels: {site: harbour}
  annotations: {example.com/owner: platform}
spec:
  controlPlaneEndpoint: {host: 127.83.76.1, port: 6443}
  talosVersion: v1.12.6
  kubernetesVersion: v1.34.3
  talosImage:
    url: http://images.example.com/talos/v1.12.6/openstack-amd64.raw
    checksum: http://images.example.com/talos/v1.12.6/sha256sum.txt
  workerConfig:
    configPatches:
      - {op: add, path: /machine/nodeLabels, value: {tier: web}}
---
apiVersion: slipway.dev/v1alpha1
kind: Machine
metadata:
  name: edge-cp-1
spec:
  clusterRef: edge
  role: controlplane
  bootstrap: true
  bareMetalHostRef: {name: host-1, namespace: default}
---
apiVersion: slipway.dev/v1alpha1
kind: AddressPool
metadata:
  name: spare
spec:
  subnet: 127.9.0.0/24
---
apiVersion: slipway.dev/v1alpha1
kind: MachineTemplate
metadata:
  name: worker-v1
spec:
  hostSelector: {minCpus: 4}
---
apiVersion: slipway.dev/v1alpha1
kind: MachinePool
metadata:
  name: edge-worker
spec:
  clusterRef: edge
  instanceTemplate: worker-v1
  targetSize: 1
  distributionPolicy: {zones: [b, c]}
  namedPorts: {talos: 50000}
  healthCheck:
    checkIntervalSec: 2
    timeoutSec: 2
    tcp: {portName: talos}
  autoHealing: {initialDelaySec: 300}
  updatePolicy:
    maxSurge: {fixed: 1}
    maxUnavailable: {fixed: 1}
  waitForInstances: {enabled: true, status: UPDATED}
---
apiVersion: slipway.dev/v1alpha1
kind: AddonSet
metadata:
  name: edge-base
spec:
  clusterRef: edge
  releases:
    - name: storage
      repository: http://127.83.76.1:9418/charts
      chart: openebs
      namespace: kube-system
---
apiVersion: slipway.dev/v1alpha1
kind: Application
metadata:
  name: shop
spec:
  clusterRef: edge
  targetNamespace: shop
  source:
    git: {url: "http://127.83.76.1:9418/shop/.git", revision: main}
  dependsOn:
    - {kind: AddonSet, name: edge-base}
  promotion:
    policyRef: quick
---
apiVersion: slipway.dev/v1alpha1
kind: PromotionPolicy
metadata:
  name: quick
spec:
  interval: 2s
  steps:
    - {weight: 50, duration: 4s}
  objectives:
    - name: errors
      bad: http_requests_total{namespace="${namespace}",pod=~"${pods}",code=~"5.."}
      total: http_requests_total{namespace="${namespace}",pod=~"${pods}"}
      max: 0.02
      minSamples: 200
  deadline: 3m
---
# The same cluster, as if Slipway had not built it.
apiVersion: slipway.dev/v1alpha1
kind: ExternalCluster
metadata:
  name: outside
  labels: {role: store}
spec:
  kubeconfigSecretRef: {name: outside-kubeconfig, key: value}
---
apiVersion: slipway.dev/v1alpha1
kind: Application
metadata:
  name: notes
spec:
  clusterRef: outside
  targetNamespace: notes
  source:
    inline:
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: notes}, data: {greeting: Ahoy}}
      - {apiVersion: v1, kind: Secret, metadata: {name: notes}, stringData: {password: throwaway}}
---
apiVersion: slipway.dev/v1alpha1
kind: Fleet
metadata:
  name: stores
spec:
  clusterSelector: {matchLabels: {role: store}}
  applications:
    - name: shop
      targetNamespace: store
      source:
        git: {url: "http://127.83.76.1:9418/shop/.git", revision: main}
---
apiVersion: v1
kind: Secret
metadata:
  name: chat
stringData: {url: "http://127.83.76.1:9418/chat"}
---
apiVersion: slipway.dev/v1alpha1
kind: Notifier
metadata:
  name: chat
spec:
  kinds: [Application]
  selector: {matchLabels: {team: none}}
  events: [Failed, Recovered]
  webhook: {secretRef: {name: chat}, format: slack}
