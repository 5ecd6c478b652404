apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: cilium
spec:
  selector:
    matchLabels: {k8s-app: cilium}
  template:
    metadata:
      labels: {k8s-app: cilium}
    spec:
      hostNetwork: true
      tolerations: [{operator: Exists}]
      containers:
        - name: cilium-agent
          image: images.example.com/cilium/cilium:v{{ .Chart.Version }}
          args: ["--kube-proxy-replacement={{ .Values.kubeProxyReplacement }}"]
          env:
            - {name: KUBERNETES_SERVICE_HOST, value: {{ .Values.k8sServiceHost | quote }}}
            - {name: KUBERNETES_SERVICE_PORT, value: {{ .Values.k8sServicePort | quote }}}
          volumeMounts: [{name: cni, mountPath: /host/etc/cni/net.d}]
      volumes: [{name: cni, hostPath: {path: /etc/cni/net.d}}]
