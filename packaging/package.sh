#!/usr/bin/env bash
# Puts in dist/ the desktop package for this system, the headless program for
# every system, and their checksums.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

system=$(go env GOHOSTOS)
version=$(packaging/manifest.sh Version)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/dist"

# build SYSTEM ARCHITECTURE FILE [FLAG...]
build() {
	GOOS=$1 GOARCH=$2 go build -ldflags '-s -w' -o "$3" "${@:4}" .
}

# archive NAME FILE leaves out the builder's account and extended attributes.
archive() {
	local owner=(--owner=0 --group=0)
	[[ $(tar --version) == *GNU* ]] || owner=(--uid 0 --gid 0)
	COPYFILE_DISABLE=1 tar -czf "$work/dist/$1.tar.gz" --no-xattrs --numeric-owner "${owner[@]}" -C "$work" "$2"
}

package_darwin() {
	local oldest architecture
	# Without this the C compiler builds for no macOS older than its own.
	oldest=-mmacosx-version-min=$(plutil -extract LSMinimumSystemVersion raw -o - packaging/macos/Info.plist)
	for architecture in arm64 amd64; do
		CGO_ENABLED=1 CGO_CFLAGS="-O2 $oldest" CGO_LDFLAGS=$oldest build darwin $architecture "$work/$architecture"
	done
	lipo -create -output "$work/universal" "$work/arm64" "$work/amd64"
	packaging/macos/bundle.sh "$work/universal" "$work/app"
	codesign --force --sign - "$work"/app/*.app
	codesign --verify --strict "$work"/app/*.app
	(cd "$work/app" && zip -qrX "$work/dist/grok-gateway-$version-macos.zip" ./*.app)
}

package_linux() {
	local architecture name
	architecture=$(go env GOHOSTARCH)
	name=grok-gateway-$version-linux-$architecture
	CGO_ENABLED=1 build linux "$architecture" "$work/desktop" -tags desktop
	packaging/linux/bundle.sh "$work/desktop" "$work/$name"
	archive "$name" "$name"
}

echo "Building the desktop app. The first time takes several minutes."
"package_$system"

for target in darwin-arm64 darwin-amd64 linux-arm64 linux-amd64; do
	echo "Building the headless program for $target."
	CGO_ENABLED=0 build "${target%-*}" "${target#*-}" "$work/gateway"
	archive "grok-gateway-$version-headless-${target/darwin/macos}" gateway
done

checksum=(sha256sum)
command -v sha256sum >/dev/null || checksum=(shasum -a 256)
(cd "$work/dist" && "${checksum[@]}" grok-gateway-* >SHA256SUMS)

# Only now, so that a failed build leaves the last good packages alone.
mkdir -p dist
rm -f dist/grok-gateway-*.{tar.gz,zip}
mv "$work"/dist/* dist/
ls dist/grok-gateway-* dist/SHA256SUMS
