#!/bin/sh
# Starts Grafana with the admin password in the environment. The image sets that only in a new volume.
set -eu

if [ -s "$GF_PATHS_DATA/grafana.db" ]; then
	printf '%s\n' "$GF_SECURITY_ADMIN_PASSWORD" |
		grafana cli --homepath "$GF_PATHS_HOME" --config "$GF_PATHS_CONFIG" admin reset-admin-password --password-from-stdin ||
		echo "The admin password was not changed." >&2
fi
exec /run.sh
