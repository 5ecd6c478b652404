#!/usr/bin/env bash
# Publishes a file of specs, prints the reply, and follows each resource to Ready.
# Usage: kcat.sh FILE. It needs kcat, jq and what `slipway env` prints: SLIPWAY_KAFKA, the publisher's
# login in KCAT_CONFIG, and in SLIPWAY_KAFKA_READER_CONFIG one that may read statuses.
set -euo pipefail
id=$(cat /proc/sys/kernel/random/uuid)

# Prints the first event of a topic that passes a jq test; further arguments go to jq.
await() {
  local topic=$1 test=$2 event
  shift 2
  exec 3< <(exec timeout 30m kcat -b "$SLIPWAY_KAFKA" -C -q -u -t "$topic" -o beginning)
  event=$(jq -Rcn "$@" "inputs | fromjson? | select($test) | ., halt" <&3)
  kill $! 2>/dev/null || true
  cat <&3 >/dev/null # or kcat reports a broken pipe as it stops
  echo "${event:?nothing came on $topic}"
}

# 1. Publish. The headers make it a CloudEvent, whose id the reply repeats.
kcat -b "$SLIPWAY_KAFKA" -P -t "${SLIPWAY_SPEC_TOPIC:-slipway.spec}" -k "$1" \
  -H ce_specversion=1.0 -H ce_type=dev.slipway.spec.apply.v1 -H ce_source=/kcat -H "ce_id=$id" "$1"

# 2. Get the reply.
reply=$(await slipway.spec-replies '.correlationid == $id' --arg id "$id")
if [ "$(jq -r .type <<<"$reply")" != dev.slipway.spec.accepted.v1 ]; then
  jq -r '"refused: \(.data.detail)"' <<<"$reply" >&2
  exit 1
fi
jq -r '.data.items[] | "\(.kind) \(.name) \(.action)"' <<<"$reply"

# 3. Follow each resource, by its uid, until it is Ready for the generation that was stored.
if [ -n "${SLIPWAY_KAFKA_READER_CONFIG:-}" ]; then export KCAT_CONFIG=$SLIPWAY_KAFKA_READER_CONFIG; fi
jq -c '.data.items[]' <<<"$reply" | while read -r item; do
  await slipway.status '.data | .uid == $item.uid and .status.observedGeneration == $item.generation
    and any(.status.conditions[]?; .type == "Ready" and .status == "True")' --argjson item "$item" |
    jq -r '"\(.data.kind) \(.data.name) is Ready"'
done
