#!/bin/sh
# Installs what a fresh Mac or Debian machine lacks, builds the app and starts
# it. Arguments go to the app.
set -eu
cd "$(dirname "$0")/.."
# shellcheck source=packaging/toolchain.sh
. packaging/toolchain.sh

has_grok() {
	have grok || [ -x "$HOME/.grok/bin/grok" ] || [ -x "$HOME/.local/bin/grok" ]
}

# The prefix needs no root, and is one of the places where the gateway looks.
install_grok() {
	install_npm || return 1
	say "Installing the Grok CLI into ~/.local with npm"
	npm install --global --prefix "$HOME/.local" --no-audit --no-fund --loglevel=error @xai-official/grok
}

build_app
has_grok || install_grok || say "The Grok CLI could not be installed. The app's checklist says how to do it."
say "Starting Grok Gateway. Look for the arch in the menu bar; Ctrl-C stops it."
exec ./gateway "$@"
