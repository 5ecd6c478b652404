#!/usr/bin/env bash
# The baseline: Calico, OpenEBS and Argo CD with helm and kubectl in turn, polling every 5 s.
# It takes HELM, KUBECTL, KUBECONFIG and CHARTS from the environment.
set -euo pipefail

release() {
  local name=$1 chart=$2 namespace=$3
  shift 3
  "$HELM" upgrade --install "$name" "$CHARTS/$chart" --namespace "$namespace" --create-namespace --timeout 10m "$@"
}

appears() {
  for _ in $(seq 120); do
    "$KUBECTL" --namespace "$1" get "$2" >/dev/null 2>&1 && return
    sleep 5
  done
  echo "$2 did not appear in $1" >&2
  return 1
}

rolled_out() {
  "$KUBECTL" --namespace "$1" rollout status "$2" --timeout 10m
}

# Talos' Pod Security default would refuse the operator.
"$KUBECTL" apply --filename - <<'END'
apiVersion: v1
kind: Namespace
metadata:
  name: tigera-operator
  labels: {pod-security.kubernetes.io/enforce: privileged}
END

release calico-crds crd.projectcalico.org.v1 tigera-operator --wait=legacy
"$KUBECTL" --namespace tigera-operator delete secrets \
  --selector 'owner=helm,name=calico,status in (pending-install,pending-upgrade,pending-rollback,failed,uninstalling)'
release calico tigera-operator tigera-operator --values - <<'END'
manageCRDs: false
apiServer: {enabled: false}
goldmane: {enabled: false}
whisker: {enabled: false}
installation:
  controlPlaneReplicas: 1
  cni: {type: Calico}
  calicoNetwork:
    bgp: Disabled
    ipPools: [{cidr: 10.244.0.0/16, encapsulation: VXLAN}]
END
appears tigera-operator deployment/tigera-operator
rolled_out tigera-operator deployment/tigera-operator
appears calico-system daemonset/calico-node
appears calico-system deployment/calico-kube-controllers
rolled_out calico-system daemonset/calico-node
rolled_out calico-system deployment/calico-kube-controllers
"$KUBECTL" wait nodes --all --for condition=Ready --timeout 10m

release openebs openebs openebs --wait=legacy \
  --set engines.local.lvm.enabled=false,engines.local.zfs.enabled=false,engines.replicated.mayastor.enabled=false \
  --set loki.enabled=false,alloy.enabled=false
"$KUBECTL" apply --filename - <<'END'
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: openebs-hostpath-retain
  annotations:
    openebs.io/cas-type: local
    cas.openebs.io/config: "[{name: StorageType, value: hostpath}, {name: BasePath, value: /var/openebs/local}]"
    storageclass.kubernetes.io/is-default-class: "false"
provisioner: openebs.io/local
reclaimPolicy: Retain
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: true
END

release argocd argo-cd argocd --wait=legacy
"$KUBECTL" wait crd/applications.argoproj.io --for condition=Established --timeout 3m
rolled_out argocd deployment/argocd-repo-server
rolled_out argocd deployment/argocd-server
rolled_out argocd statefulset/argocd-application-controller
