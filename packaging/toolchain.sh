# shellcheck shell=sh
# Sourced by the other scripts: installs what building and testing the app needs.

GO_VERSION=1.27
NODE_VERSION=26

say() { printf '==> %s\n' "$*"; }
die() { printf '%s\n' "$*" >&2; exit 1; }
have() { command -v "$1" >/dev/null 2>&1; }

# at_least FOUND WANTED compares two dotted versions.
at_least() { [ "$(printf '%s\n' "$1" "$2" | sort -t . -k 1,1n -k 2,2n | head -n 1)" = "$2" ]; }
# Inside the checkout, an older Go that can fetch what go.mod asks for gives that version.
have_go() { have go && at_least "$(go env GOVERSION 2>/dev/null | sed 's/^[^0-9]*//')" "$GO_VERSION"; }
have_node() { have node && have npm && at_least "$(node -p process.versions.node)" "$NODE_VERSION"; }

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the given Debian packages that are missing.
apt_install() {
	missing=
	for package; do
		dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
	done
	[ -n "$missing" ] || return 0
	say "Installing with apt-get:$missing"
	as_root apt-get update -qq
	# shellcheck disable=SC2086 # one word for each package
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
}

install_toolchain() {
	if [ "$(uname)" = Darwin ]; then
		if ! xcode-select -p >/dev/null 2>&1; then
			xcode-select --install
			die "The app needs Apple's command line tools. Run this again once they have installed."
		fi
		if ! have_go && have brew; then
			say "Installing Go with Homebrew"
			brew install go
		fi
	elif have apt-get; then
		apt_install gcc libc6-dev pkg-config libgl1-mesa-dev libgl1-mesa-dri libx11-dev libxcursor-dev \
			libxi-dev libxinerama-dev libxrandr-dev libxxf86vm-dev
	elif ! pkg-config --exists gl x11 xcursor xi xinerama xrandr xxf86vm 2>/dev/null; then
		die "Install a C compiler and the development packages of OpenGL, X11, Xcursor, Xi, Xinerama, Xrandr and Xxf86vm."
	fi
	have_go || die "Install Go $GO_VERSION or later from https://go.dev/dl/ and run this again."
}

# Debian's Node.js is too old, so without Homebrew it comes from conda-forge, into the
# cache folder. Fails, and says what to do, where there is neither.
install_node() {
	! have_node || return 0
	if have brew; then
		say "Installing Node.js with Homebrew"
		brew install node
	elif have micromamba; then
		node_home=${XDG_CACHE_HOME:-$HOME/.cache}/grok-gateway-dev/node-$NODE_VERSION
		PATH=$node_home/bin:$PATH
		have_node || micromamba create -q -y -p "$node_home" --override-channels -c conda-forge "nodejs=$NODE_VERSION"
	fi
	have_node || ! echo "Install Node.js $NODE_VERSION or later from https://nodejs.org and run this again." >&2
}

build_app() {
	install_toolchain
	say "Building ./gateway (the first build takes a few minutes)"
	if [ "$(uname)" = Darwin ]; then
		build_bundle
	else
		CGO_ENABLED=1 go build -tags desktop -o gateway .
	fi
}

# macOS gives a program its name, icon and notifications only inside a signed
# bundle. So there ./gateway is a link to the bundle's command.
build_bundle() {
	app=$(packaging/manifest.sh Name).app
	bundle=dist/$app
	CGO_ENABLED=1 go build -tags desktop -o dist/gateway .
	# codesign refuses the attributes that files gain in a folder which iCloud syncs.
	outside=$(mktemp -d)
	packaging/macos/bundle.sh dist/gateway "$outside"
	xattr -cr "$outside/$app"
	codesign --force --sign - "$outside/$app"
	rm -rf "$bundle"
	mv "$outside/$app" dist/
	rmdir "$outside"
	ln -sf "$bundle/Contents/Resources/gateway" gateway
}
