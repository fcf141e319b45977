package packaging_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// mac has stand-ins for the tools that building on a Mac calls.
var mac = map[string]string{
	"uname":        "echo Darwin",
	"xcode-select": "",
	"xattr":        "",
	"go":           `[ "$1" != env ] || echo go1.27.0; [ "$1" != build ] || { while [ "$1" != -o ]; do shift; done; mkdir -p dist; cp program "$2"; }`,
	"codesign":     `for bundle; do :; done; test -x "$bundle/Contents/MacOS/gateway" && echo "$*" >signed`,
}

func TestOnAMacTheBuiltCommandRunsInsideASignedBundle(t *testing.T) {
	root := must(filepath.EvalSymlinks(t.TempDir()))
	if err := os.CopyFS(root+"/packaging", os.DirFS(".")); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"FyneApp.toml", "assets/icon.png"} {
		write(t, root+"/"+name, string(must(os.ReadFile("../"+name))))
	}
	for name, script := range mac {
		write(t, root+"/bin/"+name, "#!/bin/sh\n"+script+"\n")
	}
	write(t, root+"/program", standIn)
	write(t, root+"/gateway", "a bare program from an earlier build")
	t.Chdir(root)
	env := []string{"PATH=" + root + "/bin:/usr/bin:/bin"}
	for range 2 {
		run(t, true, env, "sh", "-ec", ". packaging/toolchain.sh; build_app")
		if got, want := run(t, true, env, "./gateway", "status"), root+"/dist/Grok Gateway.app/Contents/MacOS/gateway|status|"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := string(must(os.ReadFile("signed"))); !strings.Contains(got, "--sign - /") || strings.Contains(got, root) {
		t.Errorf("codesign was given %q", got)
	}
}

func TestTheToolchainMustBeRecentEnough(t *testing.T) {
	for _, c := range []struct {
		check, version string
		enough         bool
	}{
		{"have_go", "go1.9.7", false},
		{"have_go", "go1.26.8", false},
		{"have_go", "", false},
		{"have_go", "go1.27.0", true},
		{"have_go", "go1.100.2", true},
		{"install_node", "18.19.0", false},
		{"install_node", "26.0.0", true},
		{"install_node", "100.1.0", true},
	} {
		bin := t.TempDir()
		for _, name := range []string{"go", "node", "npm"} {
			write(t, bin+"/"+name, "#!/bin/sh\necho "+c.version+"\n")
		}
		said := run(t, c.enough, []string{"PATH=" + bin + ":/usr/bin:/bin"}, "sh", "-ec",
			`. ./toolchain.sh; have() { [ -x "$0/$1" ]; }; `+c.check, bin)
		if c.check == "install_node" && strings.Contains(said, "Node.js 26") == c.enough {
			t.Errorf("with Node.js %s it said %q", c.version, said)
		}
	}
}
