#!/usr/bin/env bash
# The second part of demo.sh: commits a good and a bad version of the shop to the demo's own repository.
set -euo pipefail
# shellcheck source=/dev/null
source "${SLIPWAY_DIR:?is not set; demo.sh runs this}/demo.env"
repo=$SLIPWAY_DIR/repo
web=docs/examples/shop/web.yaml

if ! grep --quiet 'web:1\.0$' "$repo/$web" || ! git -C "$repo" diff --quiet HEAD -- "$web"; then
  echo "No canaries this time: $web has been changed since the demo first ran."
  exit
fi

release() {
  sed --in-place "s|shop/web:.*|shop/web:$1|" "$repo/$web"
  git -C "$repo" commit --quiet --message "$2" -- "$web"
}

shop() {
  kubectl --cache-dir "$SLIPWAY_DIR/kubectl" -n shop "$@"
}

# Shows the Rollout of the newest commit until it ends, and fails unless it ends in this phase.
follow() {
  local commit row watch
  commit=$(git -C "$repo" rev-parse HEAD)
  slipway sync application shop >/dev/null
  exec 3< <(exec slipway get rollouts --watch)
  watch=$!
  while IFS= read -r -t 240 row <&3; do
    [[ $row == NAME* || $row == *" ${commit:0:12} "* ]] || continue
    # Each report of the reconciler is a new generation, which the decider takes up at once.
    [[ $row == *"to act on generation"* ]] || echo "$row"
    [[ ! $row =~ \ (Promoted|RolledBack|Superseded)\  ]] || break
  done
  kill "$watch" 2>/dev/null || true
  exec 3<&-
  [[ $row == *" $1 "* ]] || {
    echo "The Rollout did not end as $1. See: slipway describe application shop" >&2
    return 1
  }
}

printf '\nA good commit: version 1.1 runs as a canary, and is promoted in spite of its bursts of errors.\n\n'
release 1.1 "Release 1.1"
follow Promoted
slipway wait application shop --timeout 3m

printf '\nA bad commit: the simulated Pods of version 1.2-errors fail one request in five.\n\n'
release 1.2-errors "Release 1.2"
# Also when the demo is cut short, or its next run would wait for a rejected revision.
trap 'release 1.1 "Go back to 1.1"' EXIT
follow RolledBack
shop wait --for=delete deployment --selector slipway.dev/track=canary --timeout 3m >/dev/null

printf '\nGit still says 1.2-errors. The Deployment is deleted, and Slipway brings back 1.1.\n\n'
shop delete deployment web >/dev/null
shop wait --for=create deployment/web --timeout 3m >/dev/null
shop get deployments --output wide

printf '\nA commit that goes back to 1.1 changes no Pod, and needs no canary.\n\n'
trap - EXIT
release 1.1 "Go back to 1.1"
slipway sync application shop >/dev/null
slipway wait application shop --timeout 3m
