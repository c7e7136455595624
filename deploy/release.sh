#!/bin/sh
# Builds release archives and their checksums in dist/VERSION, from a git checkout.
set -eu

usage() {
	echo "usage: $0 VERSION [OS/ARCH...]    as in: $0 v1.2.0 linux/arm64" >&2
	exit 2
}

case ${1-} in
'' | [!0-9A-Za-z]* | *[!0-9A-Za-z.+-]*) usage ;;
esac
version=$1
shift
[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
for target; do
	case $target in
	linux/amd64 | linux/arm64 | darwin/amd64 | darwin/arm64) ;;
	*) usage ;;
	esac
done

cd "$(dirname "$0")/.."
out=dist/$version
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$out"
# As committed, so that a host's own settings are never shipped.
# shellcheck disable=SC2046 # these names have no spaces
git archive -o "$stage/manual.tar" HEAD $(git ls-tree --name-only HEAD README.md CHANGELOG.md LICENSE docs deploy)

for target; do
	os=${target%/*} arch=${target#*/}
	name=gamerelay-$version-$os-$arch
	mkdir -p "$stage/$name"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch \
		go build -trimpath -ldflags "-s -w -X main.release=$version" -o "$stage/$name/gamerelay" ./cmd/gamerelay
	tar -xf "$stage/manual.tar" -C "$stage/$name"
	tar -czf "$out/$name.tar.gz" -C "$stage" "$name"
	echo "$out/$name.tar.gz"
done

cd "$out"
if command -v sha256sum >/dev/null; then
	sha256sum gamerelay-*.tar.gz >SHA256SUMS
else
	shasum -a 256 gamerelay-*.tar.gz >SHA256SUMS
fi
