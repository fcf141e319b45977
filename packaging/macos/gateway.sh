#!/bin/sh
# Link to this from a folder on the PATH. Started through a link of its own, the
# program would not find the app around it, and would lose its name and icon.
set -eu

script=$(readlink -f "$0")
exec "${script%/Resources/*}/MacOS/gateway" "$@"
