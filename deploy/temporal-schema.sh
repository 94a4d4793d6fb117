#!/bin/sh
# Creates or upgrades Temporal's two databases. The tool reads the server's address and
# the password from the SQL_* variables. Running this again is harmless.
set -eu

prepare() {
	tool="temporal-sql-tool --plugin postgres12_pgx --database $1"
	$tool create
	$tool setup-schema -v 0.0
	$tool update-schema --schema-name "postgresql/v12/$2"
}

prepare temporal temporal
prepare temporal_visibility visibility
