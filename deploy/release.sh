#!/usr/bin/env bash
# Builds release archives and their checksums.
#
#   deploy/release.sh [OS/ARCH...]    default: Linux and macOS, amd64 and arm64
#
#   DIST         where they go (default: dist in the repository)
#   BUILD_FLAGS  for go build (default: -trimpath); add -tags=slim for a worker-only archive
#
# Each target compiles the Temporal server anew, which takes some ten minutes of processor time.
set -euo pipefail

(($#)) || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "${DIST:=$root/dist}"
DIST=$(cd "$DIST" && pwd)
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
read -ra flags <<<"${BUILD_FLAGS--trimpath}"
export CGO_ENABLED=${CGO_ENABLED-0}

cd "$root"
# Go stamps the same tag into the program.
version=$(git describe --tags --always 2>/dev/null || echo devel)
for target; do
	name=smfarm_${version}_${target/\//_}
	mkdir "$staging/$name"
	GOOS=${target%/*} GOARCH=${target#*/} go build ${flags[@]+"${flags[@]}"} -ldflags='-s -w' -o "$staging/$name/smfarm" ./cmd/smfarm
	cp -R README.md CHANGELOG.md docs examples "$staging/$name"
	tar -C "$staging" -czf "$DIST/$name.tar.gz" "$name"
	echo "$DIST/$name.tar.gz"
done

cd "$DIST"
shasum -a 256 smfarm_"$version"_*.tar.gz >"smfarm_${version}_checksums.txt"
