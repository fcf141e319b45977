#!/bin/sh
# Undoes Codex's set-up, and then removes what install.sh put in place and the
# entry that starts it at login.
set -eu

fail() {
	printf '%s\n' "$@" >&2
	exit 1
}

# Codex's settings are those of the user who ran sudo, and not root's.
as_user() {
	if [ -n "${SUDO_USER-}" ] && [ "$(id -u)" = 0 ]; then sudo -H -u "$SUDO_USER" "$@"; else "$@"; fi
}

keep_codex=
if [ "${1-}" = --keep-codex ]; then
	keep_codex=yes
	shift
fi
here=$(dirname "$(realpath -s "$0")")
case $#:${1-} in
0:) if [ -L "$here/share" ]; then prefix=${here%/*/*}; else prefix=$HOME/.local; fi ;;
1:[!-]*) prefix=$1 ;;
*) fail "Usage: uninstall.sh [--keep-codex] [PREFIX]" "PREFIX is the one that install.sh was given, if any." ;;
esac
own=$prefix/lib/grok-gateway
link=$prefix/bin/gateway
# shellcheck disable=SC2016 # the user's shell expands them
config=$(as_user sh -c 'echo "${XDG_CONFIG_HOME:-$HOME/.config}"') state=$(as_user sh -c 'echo "${XDG_STATE_HOME:-$HOME/.local/state}"')

data=$(readlink "$own/share") || fail "Grok Gateway is not installed in $prefix. Name the prefix that install.sh was given."
[ -w "$own" ] || fail "You cannot change $own, so nothing was removed. Use sudo."

if [ -n "$keep_codex" ]; then
	echo "Codex's set-up is kept. Any copy of the program undoes it: gateway setup codex --undo"
else
	as_user "$own/gateway" setup codex --undo ||
		fail "Codex's set-up could not be undone, so nothing was removed." "Fix that, or run this again with --keep-codex."
fi

[ "$(readlink -f "$link")" != "$(readlink -f "$own/gateway")" ] || rm "$link"
rm -f "$config/autostart/grok-gateway.desktop" \
	"$data/applications/grok-gateway.desktop" "$data/icons/hicolor/512x512/apps/grok-gateway.png" \
	"$own/gateway" "$own/uninstall.sh" "$own/share"
rmdir --ignore-fail-on-non-empty "$own"

cat <<END
Removed Grok Gateway, and its launch at login. If it is running, quit it from its menu.
Your settings, sign-in and records were kept. Unless you moved them, they are in:
  $config/grok-gateway
  $state/grok-gateway
END
