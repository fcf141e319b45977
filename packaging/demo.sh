#!/bin/sh
# Builds the app and starts it against stand-ins. Arguments go to the demo,
# such as -sessions 16.
set -eu
cd "$(dirname "$0")/.."
# shellcheck source=packaging/toolchain.sh
. packaging/toolchain.sh

build_app
go build -o dist/demo ./engine/grok/groktest/demo
exec dist/demo "$@" ./gateway
