#!/usr/bin/env bash
# Takes five simulated servers to a running application, releases two versions of it through canaries
# (not with --no-canaries), and leaves it all running.
# SLIPWAY_DIR names the folder. The demo has one of its own, so that it touches no real installation.
set -euo pipefail

case "$*" in
  "") canaries=true ;;
  --no-canaries) canaries=false ;;
  *) echo "Usage: demo.sh [--no-canaries]" >&2; exit 2 ;;
esac

examples=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$examples/../.." && pwd)
# In an unpacked archive, or else in a checkout.
bin=$root/bin
[ -x "$bin/slipway" ] || bin=$root/target/slipway/bin
export PATH="$bin:$PATH"
export SLIPWAY_DIR="${SLIPWAY_DIR:-${XDG_DATA_HOME:-$HOME/.local/share}/slipway/demo}"
unset SLIPWAY_URL SLIPWAY_TOKEN
repo=$SLIPWAY_DIR/repo

cat <<'END'
Simulated:  the five servers, the Metal3 operator, Talos, the kubelets and the Pods. No image runs.
Real:       Slipway, Kafka, PostgreSQL, Prometheus, Helm, git, and the cluster's etcd, API server,
            controller manager and scheduler. Everything listens on loopback.

END

tools=$(slipway tools)
eval "$tools"
slipway up --simulate 5

# A repository of its own, so that you can commit to it freely.
if [ ! -d "$repo/.git" ]; then
  mkdir -p "$repo/docs"
  cp -R "$examples" "$repo/docs/"
  git -C "$repo" init --quiet
  git -C "$repo" config user.name "Slipway demo"
  git -C "$repo" config user.email demo@example.com
  git -C "$repo" config commit.gpgsign false
  git -C "$repo" add .
  git -C "$repo" commit --quiet --message "Add the examples"
fi

# The shop's errors come in bursts, and its good versions stay well within their budget.
if $canaries; then
  slipway sim traffic -n shop --rps 500 --burst 0.8 --burst-share 0.2 >/dev/null
  for version in 1.0 1.1; do
    slipway sim traffic --image "images.example.com/shop/web:$version" --error-rate 0.005 >/dev/null
  done
fi

echo
slipway apply -f "$repo/docs/examples" --wait --timeout 5m

(
  umask 077
  slipway kubeconfig edge --ttl 24h >"$SLIPWAY_DIR/edge.kubeconfig"
  slipway talosconfig edge --ttl 24h >"$SLIPWAY_DIR/edge.talosconfig"
  {
    echo "$tools"
    printf 'export PATH=%q:"$PATH"\n' "$bin"
    printf 'export SLIPWAY_DIR=%q\n' "$SLIPWAY_DIR"
    printf 'export KUBECONFIG=%q\n' "$SLIPWAY_DIR/edge.kubeconfig"
    printf 'export TALOSCONFIG=%q\n' "$SLIPWAY_DIR/edge.talosconfig"
    echo 'unset SLIPWAY_URL SLIPWAY_TOKEN'
  } >"$SLIPWAY_DIR/demo.env"
)

echo
kubectl --kubeconfig "$SLIPWAY_DIR/edge.kubeconfig" --cache-dir "$SLIPWAY_DIR/kubectl" get nodes
echo
kubectl --kubeconfig "$SLIPWAY_DIR/edge.kubeconfig" --cache-dir "$SLIPWAY_DIR/kubectl" -n shop get deployments,pods

echo
echo "Ready after ${SECONDS}s, on simulated servers."

if $canaries; then
  "$examples/demo-canaries.sh"
fi

cat <<END

To look around:

  source $(printf %q "$SLIPWAY_DIR/demo.env")
  slipway get machines
  slipway describe machinepool edge-worker
  slipway get rollouts
  slipway env                                 # SLIPWAY_URL is the console; sign in with SLIPWAY_TOKEN.
  talosctl version
  kubectl -n shop delete deployment web       # Slipway brings it back,
  slipway results application shop            # and accounts for it.
  git -C "\$SLIPWAY_DIR/repo" rm docs/examples/shop/banner.yaml
  git -C "\$SLIPWAY_DIR/repo" commit -m "Remove the banner"     # Slipway prunes it.

To stop, keeping the data:

  slipway down
END
