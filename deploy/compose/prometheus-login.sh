#!/usr/bin/env bash
# Writes into the current folder Prometheus' web.yml, with the hash of PASSWORD, its
# token for the gateway, and the username and password files of the services that query it.
set -euo pipefail
umask 077

salt=$(od -An -N11 -tx1 /dev/urandom | tr -d ' \n')
hash=$(perl -e 'print crypt $ENV{PASSWORD}, $ARGV[0]' "\$2b\$05\$$salt")
if [[ $hash != \$2b\$* ]]; then
  echo "This Perl cannot hash with bcrypt." >&2
  exit 1
fi

echo "basic_auth_users: {slipway: '$hash'}" >web.yml
printf slipway >username
printf %s "$PASSWORD" >password
printf %s "${TOKEN:-}" >token
# The users of Prometheus' image and of Slipway's.
chown 65534:65534 web.yml token
chown 65532:65532 username password
