#!/bin/sh
# Runs a command, and all that it starts, with each fsync 20 ms slower, as on a
# Mac. The Grok CLI makes about ten for a tool step, so its transcript then lags.
#
#   go test -exec "$PWD/packaging/slow-fsync.sh" ./engine
calls=fsync,fdatasync
exec strace --follow-forks --seccomp-bpf --output=/dev/null --trace=$calls --inject=$calls:delay_exit=20ms "$@"
