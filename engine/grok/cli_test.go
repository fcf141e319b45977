package grok

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	shell    = "#!/bin/sh\n"
	launcher = "#!/usr/bin/env node\n"
	elf      = "\x7fELF"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// put writes an executable file, and the folders above it.
func put(t testing.TB, path, content string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o700))
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// scripted returns a CLI that is a shell script, with a home of its own.
func scripted(t *testing.T, script string) CLI {
	dir := t.TempDir()
	return CLI{Path: put(t, filepath.Join(dir, "grok"), shell+script), Home: Home(filepath.Join(dir, "home"))}
}

func scratch(t *testing.T, cli CLI) *Workspace {
	t.Helper()
	w, err := cli.Scratch(t.Context())
	must(t, err)
	t.Cleanup(w.unlock)
	return w
}

func TestTheCLIIsFoundWithFindersBarePath(t *testing.T) {
	const name = "grok-under-test" // so that a real install plays no part
	t.Setenv("PATH", "/usr/bin:/bin")
	for _, dir := range []string{".grok/bin", ".local/bin", ".npm-global/bin", ".nvm/versions/node/v22.1.0/bin"} {
		home := t.TempDir()
		t.Setenv("HOME", home)
		want := put(t, filepath.Join(home, dir, name), shell)
		if got, err := (CLI{Path: name}).Find(); got != want {
			t.Errorf("%s: %q, %v", dir, got, err)
		}
	}
}

func TestASettingThatNamesNoProgramIsPointedOut(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Chmod(put(t, filepath.Join(dir, "plain"), shell), 0o600))
	put(t, filepath.Join(dir, "in-working-folder"), shell)
	t.Chdir(dir)
	t.Setenv("PATH", ".:")
	for _, path := range []string{dir, filepath.Join(dir, "plain"), filepath.Join(dir, "missing"), "in-working-folder"} {
		if got, err := (CLI{Path: path}).Find(); err == nil || !strings.Contains(err.Error(), "grokPath") {
			t.Errorf("%s: %q, %v", path, got, err)
		}
	}
}

func TestNpmsLauncherGivesWayToTheNativeProgram(t *testing.T) {
	for name, c := range map[string]struct {
		grokHome, native, want string
		age                    time.Duration
	}{
		"beside the script":     {"home", "package/grok-native", "package/grok-native", time.Hour},
		"the user's install":    {"home", ".grok/bin/grok", ".grok/bin/grok", time.Hour},
		"grokHome is that one":  {".grok", ".grok/bin/grok", ".grok/bin/grok", time.Hour},
		"unpacked":              {"home", "home/bin/grok", "home/bin/grok", -time.Hour},
		"unpacked and outdated": {"home", "home/bin/grok", "bin/grok", time.Hour},
	} {
		root, _ := filepath.EvalSymlinks(t.TempDir())
		t.Setenv("HOME", root)
		t.Setenv("PATH", filepath.Join(root, "bin"))
		must(t, os.Mkdir(filepath.Join(root, "bin"), 0o700))
		must(t, os.Symlink(put(t, filepath.Join(root, "package/grok"), launcher), filepath.Join(root, "bin/grok")))
		native := put(t, filepath.Join(root, c.native), elf)
		must(t, os.Chtimes(native, time.Time{}, time.Now().Add(-c.age)))
		cli := CLI{Home: Home(filepath.Join(root, c.grokHome))}
		if got, err := cli.Find(); got != filepath.Join(root, c.want) || !exists(native) {
			t.Errorf("%s: %q, %v", name, got, err)
		}
		if cli.dropStaleCopy(); exists(native) != (c.want == c.native) {
			t.Errorf("%s: before a start, the native program is there: %v", name, exists(native))
		}
	}
}

func TestTheSettingComesFirstThenOurCopyThenANativeProgramThenAScript(t *testing.T) {
	root := t.TempDir()
	t.Setenv("HOME", root)
	t.Setenv("PATH", filepath.Join(root, "pnpm")+":"+filepath.Join(root, "volta"))
	if found := ProgramsNamed("grok"); len(found) > 0 {
		t.Skip("this machine has a CLI of its own")
	}
	cli := CLI{Installed: filepath.Join(root, "state/grok")}
	if _, err := cli.Find(); err == nil || !strings.Contains(err.Error(), "gateway setup cli") {
		t.Errorf("with none: %v", err)
	}
	finds := func(want string) {
		t.Helper()
		if got, err := cli.Find(); got != want {
			t.Errorf("found %q, %v, want %q", got, err, want)
		}
	}
	script := put(t, filepath.Join(root, "pnpm/grok"), shell)
	must(t, os.Symlink(put(t, filepath.Join(root, "volta/volta-shim"), elf), filepath.Join(root, "volta/grok")))
	finds(script)
	finds(put(t, filepath.Join(root, ".grok/bin/grok"), elf))
	finds(put(t, cli.Installed, elf))
	cli.Path = script
	finds(script)
}

func TestAnotherProgramCalledGrokGivesWayToTheOfficialOne(t *testing.T) {
	for official, content := range map[string]string{
		".grok/bin/grok": elf,
		"lib/node_modules/@xai-official/grok/bin/grok": launcher,
		"pnpm/grok": shell + `exec node "$basedir/node_modules/@xai-official/grok/bin/grok"`,
	} {
		for _, other := range []string{elf, shell, launcher} {
			root := t.TempDir()
			t.Setenv("HOME", root)
			want := put(t, filepath.Join(root, official), content)
			t.Setenv("PATH", filepath.Dir(put(t, filepath.Join(root, "other/grok"), other))+":"+filepath.Dir(want))
			for _, setting := range []string{"", "grok"} {
				if got, err := (CLI{Path: setting}).Find(); got != want {
					t.Errorf("beside %q, found %q, %v, want %q", other, got, err, want)
				}
			}
		}
	}
}

func TestOnlyAScriptFindsOtherPrograms(t *testing.T) {
	w := scratch(t, scripted(t, ""))
	native := put(t, filepath.Join(t.TempDir(), "grok"), elf)
	if !slices.Contains(w.environment(native), "PATH="+w.emptyPath()) {
		t.Error("a native CLI could run git")
	}
	if !slices.ContainsFunc(w.environment(w.cli.Path), func(v string) bool { return strings.HasPrefix(v, "PATH="+filepath.Dir(w.cli.Path)+":") }) {
		t.Error("a shim could not find node")
	}
}

func TestTheEnvironmentIsAnAllowList(t *testing.T) {
	for _, name := range []string{"XAI_API_KEY", "GROK_API_KEY", "GROK_HOME", "HOME", "BASH_ENV", "NODE_OPTIONS", "XDG_CONFIG_HOME"} {
		t.Setenv(name, "/PLANTED")
	}
	t.Setenv("HTTPS_PROXY", "http://proxy.test")
	t.Setenv("SSL_CERT_FILE", "/ca.pem")
	w := scratch(t, scripted(t, ""))
	env := w.environment(put(t, w.cli.Path, elf))
	for _, want := range []string{
		"HTTPS_PROXY=http://proxy.test", "SSL_CERT_FILE=/ca.pem", "GROK_HOME=" + string(w.cli.Home), "HOME=" + w.emptyHome(),
		"GROK_TURN_SUMMARY=false", "GROK_TITLE_REFRESH=false",
	} {
		if !slices.Contains(env, want) {
			t.Errorf("%s is missing", want)
		}
	}
	if strings.Contains(strings.Join(env, "\n"), "PLANTED") {
		t.Error("a variable of ours was passed on")
	}
}

func TestLoopbackBypassesAProxyInBothSpellings(t *testing.T) {
	for _, c := range []struct{ upper, lower, want string }{
		{"", "", "127.0.0.1"}, {"a", "a", "a,127.0.0.1"}, {"", "localhost", "localhost,127.0.0.1"}, {"a", "b", "a,b,127.0.0.1"},
	} {
		t.Setenv("NO_PROXY", c.upper)
		t.Setenv("no_proxy", c.lower)
		if env := new(Workspace).environment(""); !slices.Contains(env, "NO_PROXY="+c.want) || !slices.Contains(env, "no_proxy="+c.want) {
			t.Errorf("want %s in both", c.want)
		}
	}
}
