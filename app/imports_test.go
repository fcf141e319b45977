package app_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// list returns a line for each package, from `go list` with extra arguments.
func list(t *testing.T, cgo string, args ...string) []string {
	t.Helper()
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED="+cgo)
	out, err := cmd.Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list %v: %v", args, err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

// under takes a root that ends in a dot to mean that package alone.
func under(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path+"." == root || strings.HasPrefix(path+"/", root+"/") })
}

func engine(packages ...string) []string {
	for i, name := range packages {
		packages[i] = "gateway/engine/" + name
	}
	return packages
}

func TestImportsRunOneWay(t *testing.T) {
	// The first rule whose package matches applies.
	rules := []struct {
		packages string
		may      []string
	}{
		{"gateway/engine/turn", nil},
		{"gateway/engine/plumbing", engine("plumbing")},
		{"gateway/engine/continuity", engine("turn")},
		{"gateway/engine/savings", engine("turn", "savings", "plumbing")},
		{"gateway/engine/records", engine("turn", "plumbing")},
		{"gateway/engine/wire", engine("turn", "wire", "plumbing")},
		{"gateway/engine/client", engine("turn", "wire", "client")},
		{"gateway/engine/server", engine("turn", "wire.", "client.", "records/crash", "plumbing")},
		{"gateway/engine/pause", engine("turn", "plumbing")},
		{"gateway/engine/notice", engine("turn", "control")},
		{"gateway/engine/usage", engine("turn", "control", "records")},
		{"gateway/engine/provider", engine("turn", "continuity", "resume", "session", "oneshot", "grok", "selfcheck", "account", "savings", "records",
			"config", "control", "notice", "pause", "usage", "plumbing")},
		{"gateway/engine/grok/groktest", []string{"gateway"}},
		{"gateway/engine/grok/scripted", nil},
		{"gateway/engine/grok", engine("turn", "grok", "plumbing", "records/crash")},
		{"gateway/engine/selfcheck", engine("turn", "grok", "plumbing")},
		{"gateway/engine/prompt", engine("turn", "grok/toolhost")},
		{"gateway/engine/resume", engine("turn", "continuity", "grok", "records", "plumbing")},
		{"gateway/engine/session", engine("turn", "continuity", "prompt", "resume", "grok", "records", "savings")},
		{"gateway/engine/oneshot", engine("turn", "continuity", "prompt", "grok", "records")},
		{"gateway/engine/account", engine("turn", "grok", "config", "control", "plumbing")},
		{"gateway/engine", []string{"gateway/engine"}},
		{"gateway/ui", []string{"gateway/ui", "gateway/assets", "gateway/engine/control", "gateway/engine/turn"}},
		{"gateway/assets", nil},
		{"gateway/app", []string{"gateway/app", "gateway/ui", "gateway/assets", "gateway/engine"}},
		{"gateway", []string{"gateway/app"}},
	}
	for _, line := range list(t, "1", "-tags", "desktop", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "gateway/...") {
		paths := strings.Fields(line)
		for _, rule := range rules {
			if !under(paths[0], rule.packages) {
				continue
			}
			for _, imported := range paths[1:] {
				if under(imported, "gateway") && !under(imported, rule.may...) || under(imported, "fyne.io") && under(paths[0], "gateway/engine") {
					t.Errorf("%s imports %s", paths[0], imported)
				}
			}
			break
		}
	}
}

func TestTheShippedProgramHasNoStandIns(t *testing.T) {
	for _, path := range list(t, "1", "-tags", "desktop", "-deps", "gateway") {
		if under(path, "gateway") && strings.HasSuffix(path, "test") {
			t.Errorf("the program links %s", path)
		}
	}
}

func TestTheHeadlessProgramHasNoToolkit(t *testing.T) {
	for _, path := range list(t, "0", "-deps", "gateway") {
		if under(path, "fyne.io") {
			t.Errorf("the headless program links %s", path)
		}
	}
}
