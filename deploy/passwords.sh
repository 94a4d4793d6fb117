#!/bin/sh
# Adds a random password for Postgres and one for Grafana to the file .env, unless it has them, and
# makes that file its owner's alone. docker-compose.yml reads it.
set -eu
cd "$(dirname "$0")/.."

umask 077
touch .env
chmod 600 .env
for name in POSTGRES_PASSWORD GRAFANA_PASSWORD; do
	grep -Eq "^(export )?$name *= *[^[:space:]]" .env && continue
	[ -z "$(tail -c 1 .env)" ] || echo >>.env # an editor may have left the last line open
	echo "$name=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')" >>.env
done
