package grok

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// withNPM returns a CLI whose own copy is "old", on a machine whose npm is a script.
func withNPM(t *testing.T, script string) CLI {
	root := t.TempDir()
	t.Setenv("PATH", filepath.Dir(put(t, filepath.Join(root, "bin/npm"), shell+script)))
	put(t, filepath.Join(root, "bin/node"), shell+`tr a-z A-Z <"$3" >"$4"`)
	return CLI{Installed: put(t, filepath.Join(root, "Application Support/cli/grok"), "old")}
}

const platformPackage = `case "$*" in *--ignore-scripts*" @xai-official/grok@1.2.3") ;; *) exit 1 ;; esac
bin=node_modules/@xai-official/grok-some-cpu/bin; mkdir -p $bin; printf new >$bin/`

const mainPackage = "node_modules/@xai-official/grok"

// offering is an npm that installs the main package alone.
func offering(platforms ...string) string {
	list := `"@xai-official/grok-` + strings.Join(platforms, `": "1", "@xai-official/grok-`) + `": "1"`
	return "mkdir -p " + mainPackage + `; echo '{"optionalDependencies": {` + list + `}}' >` + mainPackage + "/package.json"
}

func TestInstallingReplacesOurCopyOnlyWithAWholeProgram(t *testing.T) {
	for name, c := range map[string]struct{ npm, program, complaint string }{
		"packed":       {platformPackage + "grok.br", "NEW", ""},
		"plain":        {platformPackage + "grok", "new", ""},
		"nested":       {"mkdir -p " + mainPackage + "; cd " + mainPackage + "; " + platformPackage + "grok", "new", ""},
		"no program":   {offering("plan9-x64"), "old", "no program for this kind of computer"},
		"cut short":    {offering("linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64"), "old", "download of the Grok CLI failed"},
		"npm fails":    {`printf 'npm error code ENOTFOUND\nnpm error at https://u:SECRET@host\n' >&2; exit 1`, "old", "(ENOTFOUND)"},
		"npm is wordy": {`echo SECRET >&2; exit 3`, "old", "(exit status 3)"},
	} {
		t.Run(name, func(t *testing.T) {
			cli, complaint := withNPM(t, c.npm), ""
			if err := cli.Install(t.Context(), "1.2.3", func(Progress) {}); err != nil {
				complaint = err.Error()
			}
			if !strings.Contains(complaint, c.complaint) || strings.Contains(complaint, "SECRET") || read(t, cli.Installed) != c.program {
				t.Errorf("the program is %q after %q", read(t, cli.Installed), complaint)
			}
			if left, _ := os.ReadDir(filepath.Dir(cli.Installed)); len(left) != 2 {
				t.Errorf("more than the program and its lock is left: %v", left)
			}
		})
	}
}
