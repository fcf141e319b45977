#!/usr/bin/env bash
# Prints one value from FyneApp.toml.
#
#   packaging/manifest.sh Version
set -euo pipefail

value=$(sed -nE "s/^ *$1 *= *\"?([^\"]*)\"?.*/\1/p" "$(dirname "$0")/../FyneApp.toml")
echo "${value:?FyneApp.toml has no $1}"
