#!/usr/bin/env bash
# Grants a publisher and a reader what they have under `slipway up`. An ACL that exists is left as it is.
# BROKER is Kafka's address, and LOGIN the JAAS entry of its super user.
set -euo pipefail
PATH=$PATH:/opt/kafka/bin

config=$(mktemp)
trap 'rm "$config"' EXIT
printf '%s\n' security.protocol=SASL_PLAINTEXT sasl.mechanism=PLAIN "sasl.jaas.config=$LOGIN" >"$config"

allow() {
  kafka-acls.sh --bootstrap-server "$BROKER" --command-config "$config" --add \
    --allow-principal "User:$1" --operation "$2" --resource-pattern-type "$3" "${@:4}"
}

allow publisher Write literal --topic slipway.spec
allow publisher Write prefixed --topic slipway.spec. --transactional-id publisher.
allow publisher Read literal --topic slipway.spec-replies
allow publisher Read prefixed --group publisher.
allow reader Read literal --topic slipway.desired-state --topic slipway.status --topic slipway.apply-results
allow reader Read prefixed --group reader.
