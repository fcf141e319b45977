#!/usr/bin/env bash
# Assembles the app around a program, unsigned. It needs no Mac.
#
#   packaging/macos/bundle.sh PROGRAM FOLDER
set -euo pipefail
program=${1:?name the program} folder=${2:?name a folder for the app}
here=$(dirname "$0")
root=$here/../..

name=$("$here/../manifest.sh" Name)
contents=$folder/$name.app/Contents
mkdir -p "$contents/MacOS" "$contents/Resources"
install -m 755 "$program" "$contents/MacOS/gateway"
install -m 755 "$here/gateway.sh" "$contents/Resources/gateway"
go run -C "$root" ./packaging/icon icns <"$root/$("$here/../manifest.sh" Icon)" >"$contents/Resources/icon.icns"

fill=()
for key in Name ID Version Build; do
	fill+=(-e "s/@$key@/$("$here/../manifest.sh" $key)/")
done
sed "${fill[@]}" "$here/Info.plist" >"$contents/Info.plist"
