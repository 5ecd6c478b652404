apiVersion: v1
kind: PersistentVolume
metadata: {name: "@NAME@"}
spec:
  local: {path: /var/openebs/local/data}
  storageClassName: local
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: ["@NODE@"]}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: "@NAME@", namespace: default}
spec:
  storageClassName: local
  volumeName: "@NAME@"
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
