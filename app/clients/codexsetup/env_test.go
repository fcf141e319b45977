package codexsetup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheExemptionFollowsTheAddressAndUndoRestoresEveryByte(t *testing.T) {
	for _, env := range []string{"", "\n", "A=1", "NO_PROXY=mine\n# why\n", "\uFEFFA=1\r\nB=2"} {
		c := newCodex(t, "")
		c.put(envName, env)
		c.install(profileName)
		c.install(configName)
		c.target.Endpoint = "http://[::1]:2/v1"
		c.must(c.refresh())
		added, kept := strings.CutPrefix(c.text(envName), env)
		if !kept || strings.TrimSpace(added) != `NO_PROXY="${NO_PROXY},${no_proxy},::1"`+envMark {
			t.Errorf("%q became %q", env, c.text(envName))
		}
		c.undo()
		c.wantText(envName, env)
		_, err := os.Stat(c.file(envName))
		c.must(err)
	}
}

func TestVariablesAddedLaterSurviveAndCannotHideTheExemption(t *testing.T) {
	c := newCodex(t, "")
	c.must(os.Symlink(filepath.Join(t.TempDir(), "dotfile"), c.file(envName)))
	c.put(envName, "A=1")
	c.install(profileName)
	c.put(envName, c.text(envName)+"NO_PROXY=mine\n")
	c.must(c.refresh())
	c.wantText(envName, "A=1\nNO_PROXY=mine\n"+exemption(c.target.Endpoint)+"\n")
	c.undo()
	c.wantText(envName, "A=1\nNO_PROXY=mine\n")
	_, err := os.Readlink(c.file(envName))
	c.must(err)
}
