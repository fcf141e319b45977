#!/bin/sh
# Removes what install.sh put in place, and the entry that starts it at login.
set -eu

fail() {
	printf '%s\n' "$@" >&2
	exit 1
}

here=$(dirname "$(realpath -s "$0")")
case $#:${1-} in
0:) if [ -L "$here/share" ]; then prefix=${here%/*/*}; else prefix=$HOME/.local; fi ;;
1:[!-]*) prefix=$1 ;;
*) fail "Usage: uninstall.sh [PREFIX]" "PREFIX is the one that install.sh was given, if any." ;;
esac
own=$prefix/lib/grok-gateway
link=$prefix/bin/gateway
config=${XDG_CONFIG_HOME:-$HOME/.config}

data=$(readlink "$own/share") || fail "Grok Gateway is not installed in $prefix. Name the prefix that install.sh was given."
[ -w "$own" ] || fail "You cannot change $own, so nothing was removed. Use sudo."

[ "$(readlink -f "$link")" != "$(readlink -f "$own/gateway")" ] || rm "$link"
rm -f "$config/autostart/grok-gateway.desktop" \
	"$data/applications/grok-gateway.desktop" "$data/icons/hicolor/512x512/apps/grok-gateway.png" \
	"$own/gateway" "$own/uninstall.sh" "$own/share"
rmdir --ignore-fail-on-non-empty "$own"

cat <<END
Removed Grok Gateway, and its launch at login. If it is running, quit it from its menu.
Your settings, sign-in and records were kept. Unless you moved them, they are in:
  $config/grok-gateway
  ${XDG_STATE_HOME:-$HOME/.local/state}/grok-gateway
Codex's set-up was kept too. Any copy of the program undoes it: gateway setup codex --undo
END
