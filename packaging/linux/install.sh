#!/bin/sh
# Installs or upgrades Grok Gateway from the folder that this script is in.
set -eu
umask 022

fail() {
	printf '%s\n' "$@" >&2
	exit 1
}

case $#:${1-} in
0: | 1:[!-]*) ;;
*) fail "Usage: install.sh [PREFIX]" "PREFIX is ~/.local unless you name another, such as /usr/local." ;;
esac
here=$(dirname "$0")
prefix=$(realpath -ms "${1:-$HOME/.local}")
data=$prefix/share
[ $# = 1 ] || data=${XDG_DATA_HOME:-$data}
own=$prefix/lib/grok-gateway
link=$prefix/bin/gateway

version=$("$here/gateway" version 2>&1) ||
	fail "$version" "The app cannot run here, so nothing was installed. It needs the OpenGL and X11 libraries; the headless package does not."
if { [ -e "$link" ] || [ -L "$link" ]; } && [ "$(readlink "$link")" != "$own/gateway" ]; then
	fail "$link is not from this package, so nothing was installed. Move it away, or name another prefix."
fi

mkdir -p "$own" "$prefix/bin" "$data/applications" ||
	fail "Nothing was installed. Name a prefix that you can write to, or use sudo."
install -m 755 "$here/gateway" "$here/uninstall.sh" "$own"
# This link remembers where the launcher and icon went, for next time and for uninstall.sh.
rm -f "$own/share/applications/grok-gateway.desktop" "$own/share/icons/hicolor/512x512/apps/grok-gateway.png"
ln -sfn "$data" "$own/share"
ln -sf "$own/gateway" "$link"
install -D -m 644 "$here/grok-gateway.png" "$data/icons/hicolor/512x512/apps/grok-gateway.png"
touch "$data/icons/hicolor" # which makes desktops look past their icon cache

# A desktop's PATH may lack the prefix, so the launcher has the full path. That
# is escaped once as an argument and again as a value.
program=$(printf '%s\n' "$own/gateway" | sed -e 's/[\\"`$]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
{
	grep -v '^Exec=' "$here/grok-gateway.desktop"
	printf 'Exec="%s"\n' "$program"
} >"$data/applications/grok-gateway.desktop"

cat <<END
Installed Grok Gateway ${version##* }. Start it from the applications menu, or run: gateway
If an earlier version is running, quit it first.
To remove it, run $own/uninstall.sh
END
case :$PATH: in
*:"$prefix/bin":*) ;;
*) printf '%s\n' "$prefix/bin is not on your PATH. Add it to use the gateway command." ;;
esac
