#!/bin/sh
# Creates the namespace in which campaigns run, unless the server at TEMPORAL_ADDRESS has it.
set -eu

temporal operator namespace describe --namespace default >/dev/null 2>&1 ||
	temporal operator namespace create --namespace default --retention 72h
