#!/usr/bin/env bash
# Compiles the Objective-C and its cgo glue away from a Mac, against GNUstep's
# headers and the stand-ins in macos/standin. That finds mistakes of syntax, type
# and spelling. Nothing is linked or run, and Apple's SDK is not used.
set -euo pipefail
cd "$(dirname "$0")/.."
[ "$(go env GOHOSTOS)" != darwin ] || exit 0 # go vet has used the real headers
# shellcheck source=packaging/toolchain.sh
. packaging/toolchain.sh

if have apt-get; then
	apt_install gcc clang libgnustep-gui-dev "libobjc-$(gcc -dumpversion)-dev"
elif ! have clang || [ ! -d /usr/include/GNUstep ]; then
	die "Install clang, GCC's Objective-C runtime and the development package of GNUstep's GUI library."
fi

language=(-x objective-c -fobjc-arc -fblocks -fobjc-runtime=macosx)
headers=(-isystem "$PWD/packaging/macos/standin" -isystem /usr/include/GNUstep -idirafter "$(gcc -print-file-name=include)")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# compile FOLDER CGO_FILE...
compile() (
	cd "$1"
	glue=$(mktemp -d -p "$work")
	CC=clang go tool cgo -objdir "$glue" -- "${language[@]}" "${headers[@]}" "${@:2}"
	shopt -s nullglob
	clang -fsyntax-only -Wall -Wundeclared-selector -Werror "${language[@]}" "${headers[@]}" -I "$glue" \
		"$glue"/*.cgo2.c "$glue"/_cgo_export.c ./*.m
)

GOOS=darwin CGO_ENABLED=1 go list -f '{{if .CgoFiles}}{{.Dir}}{{range .CgoFiles}}{{"\t"}}{{.}}{{end}}{{end}}' ./... |
	while IFS=$'\t' read -ra package; do
		compile "${package[@]}"
		say "The Objective-C in ${package[0]#"$PWD"/} compiles"
	done
