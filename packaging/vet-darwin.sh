#!/usr/bin/env bash
# Checks the Go of the macOS build as far as another system can. On a Mac a plain
# `go vet` has done all of this already.
set -euo pipefail
cd "$(dirname "$0")/.."
[ "$(go env GOHOSTOS)" != darwin ] || exit 0

# darwin CGO ARGUMENT... runs go for a Mac.
darwin() {
	GOOS=darwin GOARCH=arm64 CGO_ENABLED=$1 go "${@:2}"
}

# Every Go file of the desktop build, against the macOS side of its libraries.
darwin 1 list -deps -test -json=ImportPath,Dir,GoFiles,CgoFiles,ImportMap,Module ./... | go run ./packaging/typecheck

# Vet has to compile, which rules out whatever reaches Fyne, in its tests too.
darwin 0 list -e -test -f '{{.Dir}}{{range .Deps}}{{if eq . "fyne.io/fyne/v2"}}{{"\t"}}fyne{{end}}{{end}}' ./... |
	awk -F '\t' '{ fyne[$1] += (NF > 1) } END { for (folder in fyne) if (!fyne[folder]) print folder }' | {
	folders=()
	while IFS= read -r folder; do folders+=("$folder"); done
	darwin 0 vet "${folders[@]}"
}
