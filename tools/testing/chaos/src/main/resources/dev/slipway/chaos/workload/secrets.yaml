# A marked value in every place that takes a secret. SERVER refuses every request, so that the
# messages of failures are searched too.
apiVersion: v1
kind: Secret
metadata: {name: login}
stringData: {username: chaos, password: "@password@"}
---
apiVersion: v1
kind: Secret
metadata: {name: bearer}
stringData: {token: "@bearer token@"}
---
apiVersion: v1
kind: Secret
metadata: {name: keys}
stringData:
  url: "http://@SERVER@/hooks/@webhook URL@"
  age: "AGE-SECRET-KEY-@age key@"
  identity: "@SSH key@"
  known_hosts: "git.example.com ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
  values: "password: [@unreadable values@"
  kubeconfig: |
    current-context: a
    contexts: [{name: a, context: {cluster: a, user: a}}]
    clusters: [{name: a, cluster: {server: "http://@SERVER@"}}]
    users: [{name: a, user: {token: "@kubeconfig@"}}]
  AWS_ACCESS_KEY_ID: chaos
  AWS_SECRET_ACCESS_KEY: "@S3 key@"
---
apiVersion: slipway.dev/v1alpha1
kind: Application
metadata: {name: inline-secret}
spec:
  clusterRef: edge
  targetNamespace: inline-secret
  source:
    inline:
      - {apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {key: "@inline Secret@"}}
---
apiVersion: slipway.dev/v1alpha1
kind: Application
metadata: {name: stranded-invalid}
spec:
  clusterRef: edge
  targetNamespace: inline-secret
  source:
    inline:
      - apiVersion: v1
        kind: Secret
        metadata: {name: invalid}
        type: kubernetes.io/dockerconfigjson
        stringData: {.dockerconfigjson: "@Secret that the cluster refuses@"}
---
apiVersion: slipway.dev/v1alpha1
kind: Application
metadata: {name: stranded-git}
spec:
  clusterRef: edge
  source:
    git: {url: "http://@SERVER@/shop.git", secretRef: {name: login}, decryptionSecretRef: {name: keys}}
---
apiVersion: slipway.dev/v1alpha1
kind: Application
metadata: {name: stranded-ssh}
spec:
  clusterRef: edge
  source:
    git: {url: "ssh://git@@SERVER@/shop.git", secretRef: {name: keys}}
---
apiVersion: slipway.dev/v1alpha1
kind: Application
metadata: {name: stranded-chart}
spec:
  clusterRef: edge
  source:
    helm: {repository: "http://@SERVER@/charts", chart: shop, version: 1.0.0, secretRef: {name: login}}
---
apiVersion: slipway.dev/v1alpha1
kind: ExternalCluster
metadata: {name: stranded-cluster}
spec:
  kubeconfigSecretRef: {name: keys, key: kubeconfig}
---
apiVersion: slipway.dev/v1alpha1
kind: AddonSet
metadata: {name: stranded-addons}
spec:
  clusterRef: edge
  releases:
    - {name: private, repository: "http://@SERVER@/charts", chart: shop, credentialsSecretRef: {name: login}}
    - {name: unreadable, repository: "@CHARTS@", chart: dial, valuesFrom: [{name: keys, key: values}]}
---
apiVersion: slipway.dev/v1alpha1
kind: Cluster
metadata: {name: stranded-site}
spec:
  controlPlaneEndpoint: {host: 127.0.0.1, port: @PORT@}
  talosVersion: v1.12.6
  kubernetesVersion: v1.34.3
  talosImage:
    url: http://images.example.com/talos/v1.12.6/openstack-amd64.raw
    checksum: http://images.example.com/talos/v1.12.6/sha256sum.txt
---
apiVersion: slipway.dev/v1alpha1
kind: Machine
metadata: {name: stranded-machine}
spec:
  clusterRef: stranded-site
  role: worker
  hostSelector: {matchLabels: {role: none}}
  talosConfig:
    generateType: none
    data: |
      version: v1alpha1
      machine: {type: worker, token: "@machine config@"}
