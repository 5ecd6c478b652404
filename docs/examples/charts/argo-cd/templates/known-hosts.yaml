apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-ssh-known-hosts-cm
data:
  ssh_known_hosts: {{ print .Values.configs.ssh.knownHosts .Values.configs.ssh.extraHosts | toJson }}
