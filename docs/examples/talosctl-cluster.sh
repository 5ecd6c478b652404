#!/usr/bin/env bash
# Builds the cluster "old" on simulated servers with talosctl alone, so that there is one to take over.
# It writes secrets.yaml, talosconfig, a config for each node and their addresses to the present folder.
set -euo pipefail

[ $# = 3 ] || { echo "Usage: talosctl-cluster.sh API_PORT CONTROL_PLANES WORKERS" >&2; exit 2; }
nodes=($(seq -f cp-%g "$2") $(seq -f worker-%g "$3"))
eval "$(slipway env)"
export TALOSCONFIG=$PWD/talosconfig

hosts() { kubectl --kubeconfig "$SLIPWAY_MANAGEMENT_KUBECONFIG" "$1" baremetalhosts "${@:2}"; }
enough_hosts() {
  free=($(hosts get -o jsonpath='{.items[?(@.status.provisioning.state=="available")].metadata.name}'))
  [ ${#free[@]} -ge ${#nodes[@]} ]
}
retry() {
  for _ in $(seq 120); do "$@" 2>/dev/null && return; sleep 0.5; done
  "$@"
}

# This fails on real servers, which the script must not image.
servers=$(slipway sim hosts | tail -n +2 | wc -l)
enough_hosts || slipway up --simulate $((servers + ${#nodes[@]}))
retry enough_hosts

talosctl gen secrets
talosctl gen config old "https://127.0.0.1:$1" --with-secrets secrets.yaml --kubernetes-version 1.34.3
: > addresses
for i in "${!nodes[@]}"; do
  node=${nodes[i]}
  base=worker.yaml
  [[ $node = worker-* ]] || base=controlplane.yaml
  talosctl machineconfig patch $base --output "$node.yaml" \
    --patch "{apiVersion: v1alpha1, kind: HostnameConfig, hostname: old-$node, auto: \"off\"}"

  # In place of a USB stick: the metal image boots into maintenance mode.
  address=$(hosts patch "${free[i]}" --type merge -o jsonpath='{.status.hardware.nics[0].ip}' -p \
    '{"spec": {"online": true, "image": {"url": "http://images.example.com/v1.12.6/metal-amd64.raw", "checksum": "abc", "format": "raw"}}}')
  retry talosctl apply-config --insecure --nodes "$address" --file "$node.yaml"
  echo "${node/-/}=$address" >> addresses
done

source addresses
talosctl config endpoint "$cp1"
retry talosctl bootstrap --nodes "$cp1"
