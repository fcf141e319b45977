#!/usr/bin/env bash
# Fills a folder with what the Linux tarball holds.
#
#   packaging/linux/bundle.sh PROGRAM FOLDER
set -euo pipefail
program=${1:?name the program} folder=${2:?name a folder to fill}
here=$(dirname "$0")
root=$here/../..

mkdir -p "$folder"
install -m 755 "$program" "$folder/gateway"
install -m 755 "$here/install.sh" "$here/uninstall.sh" "$folder"
install -m 644 "$here/grok-gateway.desktop" "$folder"
go run -C "$root" ./packaging/icon png <"$root/$("$here/../manifest.sh" Icon)" >"$folder/grok-gateway.png"
