// These tests run the packaging scripts around a stand-in for the program.
package packaging_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/xml"
	"image/png"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// standIn says how it was started.
const standIn = "#!/bin/sh\nprintf '%s|' \"$0\" \"$@\"\n"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
}

// run returns what a command printed. A nil environment is this process's.
func run(t *testing.T, succeeds bool, env []string, command ...string) string {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = env
	out, err := cmd.CombinedOutput()
	if (err == nil) != succeeds {
		t.Fatalf("%q: %v\n%s", command, err, out)
	}
	return strings.TrimSpace(string(out))
}

func files(root string) (names []string) {
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	return names
}

func bundle(t *testing.T, system string) string {
	t.Helper()
	// The test cache misses a change to what only the scripts read, so look at it.
	files(".")
	must(os.Stat("../FyneApp.toml"))
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	write(t, dir+"/program", standIn)
	run(t, true, nil, system+"/bundle.sh", dir+"/program", dir+"/the package")
	return dir + "/the package"
}

func TestTheMacApp(t *testing.T) {
	contents := bundle(t, "macos") + "/Grok Gateway.app/Contents"
	if got, want := files(contents), []string{"Info.plist", "MacOS/gateway", "Resources/gateway", "Resources/icon.icns"}; !slices.Equal(got, want) {
		t.Fatalf("the bundle holds %q, want %q", got, want)
	}

	t.Run("takes its identity from the manifest and has no Dock icon", func(t *testing.T) {
		info := readPlist(t, contents+"/Info.plist")
		for key, want := range map[string]string{
			"CFBundleIdentifier":         run(t, true, nil, "./manifest.sh", "ID"),
			"CFBundleShortVersionString": run(t, true, nil, "./manifest.sh", "Version"),
			"CFBundleVersion":            run(t, true, nil, "./manifest.sh", "Build"),
			"CFBundleName":               "Grok Gateway",
			"CFBundleExecutable":         "gateway",
			"CFBundleIconFile":           "icon.icns",
			"LSUIElement":                "true",
		} {
			if info[key] != want {
				t.Errorf("%s is %q, want %q", key, info[key], want)
			}
		}
	})

	t.Run("has each icon at the size of its kind", func(t *testing.T) {
		icns := must(os.ReadFile(contents + "/Resources/icon.icns"))
		if string(icns[:4]) != "icns" || int(binary.BigEndian.Uint32(icns[4:])) != len(icns) {
			t.Fatalf("the header is %q in %d bytes", icns[:8], len(icns))
		}
		got := map[string]int{}
		for rest := icns[8:]; len(rest) > 0; {
			length := binary.BigEndian.Uint32(rest[4:])
			got[string(rest[:4])] = must(png.DecodeConfig(bytes.NewReader(rest[8:length]))).Width
			rest = rest[length:]
		}
		want := map[string]int{"ic11": 32, "ic12": 64, "ic07": 128, "ic08": 256, "ic13": 256, "ic09": 512, "ic14": 512, "ic10": 1024}
		if !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})

	t.Run("runs from inside the bundle when its command is linked to", func(t *testing.T) {
		link := t.TempDir() + "/gateway"
		run(t, true, nil, "ln", "-s", contents+"/Resources/gateway", link)
		if got, want := run(t, true, nil, link, "a b", "c"), contents+"/MacOS/gateway|a b|c|"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

// readPlist reads a flat dictionary. A value with no text stands for its type.
func readPlist(t *testing.T, path string) map[string]string {
	t.Helper()
	var plist struct {
		Dict struct {
			Elements []struct {
				XMLName xml.Name
				Text    string `xml:",chardata"`
			} `xml:",any"`
		} `xml:"dict"`
	}
	if err := xml.Unmarshal(must(os.ReadFile(path)), &plist); err != nil {
		t.Fatal(err)
	}
	values := map[string]string{}
	for pair := range slices.Chunk(plist.Dict.Elements, 2) {
		values[pair[0].Text] = cmp.Or(pair[1].Text, pair[1].XMLName.Local)
	}
	return values
}

func newHome(t *testing.T) (home string, env []string) {
	t.Helper()
	home = t.TempDir() + "/a home"
	return home, []string{"HOME=" + home, "PATH=/usr/bin:/bin"}
}

func TestTheLinuxPackage(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the installer uses GNU tools")
	}
	unpacked := bundle(t, "linux")
	install := unpacked + "/install.sh"

	t.Run("uninstalls all but the user's settings and state", func(t *testing.T) {
		home, env := newHome(t)
		kept := []string{".config/grok-gateway/config.json", ".local/state/grok-gateway/token"}
		for _, name := range append(kept, ".config/autostart/grok-gateway.desktop") {
			write(t, home+"/"+name, "")
		}
		run(t, true, env, install)
		run(t, true, append(env, "XDG_DATA_HOME="+home+"/data"), install) // an upgrade, and a move
		run(t, true, env, home+"/.local/bin/gateway")
		said := run(t, true, env, home+"/.local/lib/grok-gateway/uninstall.sh")
		if got := files(home); !slices.Equal(got, kept) || !strings.Contains(said, home+"/.local/state/grok-gateway") {
			t.Errorf("it left %q and said:\n%s", got, said)
		}
	})

	t.Run("undoes Codex's set-up first, and removes nothing if it cannot", func(t *testing.T) {
		home, env := newHome(t)
		own := home + "/.local/lib/grok-gateway"
		run(t, true, env, install)
		if said := run(t, true, env, own+"/uninstall.sh"); !strings.HasPrefix(said, own+"/gateway|setup|codex|--undo|") {
			t.Errorf("it said:\n%s", said)
		}

		run(t, true, env, install)
		write(t, own+"/gateway", "#!/bin/sh\nexit 1\n")
		installed := files(home)
		if said := run(t, false, env, own+"/uninstall.sh"); !slices.Equal(files(home), installed) || !strings.Contains(said, "--keep-codex") {
			t.Errorf("it left %q and said:\n%s", files(home), said)
		}
		run(t, true, env, own+"/uninstall.sh", "--keep-codex")
		if got := files(home); got != nil {
			t.Errorf("it left %q", got)
		}
	})

	t.Run("takes any prefix", func(t *testing.T) {
		home, env := newHome(t)
		prefix := home + `/$a "b" \c`
		run(t, true, env, install, prefix)
		launcher := string(must(os.ReadFile(prefix + "/share/applications/grok-gateway.desktop")))
		if want := "\nExec=\"" + home + `/\\$a \\"b\\" \\\\c/lib/grok-gateway/gateway"` + "\n"; !strings.Contains(launcher, want) {
			t.Errorf("want %s in:\n%s", want, launcher)
		}
		run(t, false, env, unpacked+"/uninstall.sh")
		run(t, true, env, unpacked+"/uninstall.sh", prefix)
		if got := files(home); got != nil {
			t.Errorf("it left %q", got)
		}
	})

	t.Run("leaves another program of the same name alone", func(t *testing.T) {
		home, env := newHome(t)
		run(t, true, env, install)
		run(t, true, env, "rm", home+"/.local/bin/gateway")
		write(t, home+"/.local/bin/gateway", "theirs")
		run(t, false, env, install)
		run(t, true, env, unpacked+"/uninstall.sh")
		if got := string(must(os.ReadFile(home + "/.local/bin/gateway"))); got != "theirs" {
			t.Errorf("it is now %q", got)
		}
	})

	t.Run("installs nothing where the program cannot run", func(t *testing.T) {
		home, env := newHome(t)
		write(t, unpacked+"/gateway", "#!/bin/sh\necho no libGL >&2\nexit 127\n")
		if said := run(t, false, env, install); !strings.Contains(said, "no libGL") || files(home) != nil {
			t.Errorf("it left %q and said:\n%s", files(home), said)
		}
	})
}
