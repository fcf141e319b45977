// Gateway lets Codex spend a Grok subscription through the official Grok Build
// CLI. It is a menu-bar app, a headless server and a set of commands.
package main

import (
	_ "embed"
	"os"
	"runtime"
	"runtime/debug"

	"gateway/app"
)

// The manifest is the one place that holds the version.
//
//go:embed FyneApp.toml
var manifest []byte

func main() {
	// The gateway mostly waits. With one processor, a hand-over between
	// goroutines wakes no other thread, which is a sixth of a tool step's cost.
	runtime.GOMAXPROCS(1)
	// The server bounds what requests hold. This keeps the collector from letting
	// as much again pile up as garbage.
	debug.SetMemoryLimit(320 << 20)
	os.Exit(app.Main(manifest))
}
