# The simulator knows a CNI by this shape: a DaemonSet on the host's network that mounts /etc/cni/net.d.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: slipway-cni
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/name: slipway-cni
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: slipway-cni
  template:
    metadata:
      labels:
        app.kubernetes.io/name: slipway-cni
      annotations:
        # A changed subnet replaces the Pods, which read it only when they start.
        checksum/config: {{ .Values.podSubnet | toString | sha256sum }}
    spec:
      # No Pod network exists yet, and every Node is tainted until one does.
      hostNetwork: true
      tolerations:
        - operator: Exists
      priorityClassName: system-node-critical
      automountServiceAccountToken: false
      containers:
        - name: cni
          image: {{ .Values.image | quote }}
          env:
            - name: POD_SUBNET
              valueFrom:
                configMapKeyRef:
                  name: slipway-cni
                  key: podSubnet
          volumeMounts:
            - name: cni-config
              mountPath: /host/etc/cni/net.d
      volumes:
        - name: cni-config
          hostPath:
            path: /etc/cni/net.d
            type: DirectoryOrCreate
