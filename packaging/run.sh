#!/bin/sh
# Installs what a fresh Mac or Debian machine lacks, builds the app and starts
# it. Arguments go to the app.
set -eu
cd "$(dirname "$0")/.."
# shellcheck source=packaging/toolchain.sh
. packaging/toolchain.sh

install_grok() {
	./gateway setup cli --if-missing || { ! have npm && install_node && ./gateway setup cli; }
}

build_app
install_grok || say "The Grok CLI could not be installed. The app's checklist says how to do it."
say "Starting Grok Gateway. Look for the arch in the menu bar; Ctrl-C stops it."
exec ./gateway "$@"
