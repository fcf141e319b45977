// Gateway lets Codex spend a Grok subscription through the official Grok Build
// CLI. It is a menu-bar app, a headless server and a set of commands.
package main

import (
	_ "embed"
	"os"

	"gateway/app"
)

// The manifest is the one place that holds the version.
//
//go:embed FyneApp.toml
var manifest []byte

func main() { os.Exit(app.Main(manifest)) }
