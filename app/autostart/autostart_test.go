package autostart

import (
	"encoding/xml"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAnEntryComesAndGoes(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	entry, moved := For([]string{"/here/gateway"}).In(dir), For([]string{"/there/gateway"}).In(dir)
	for _, on := range []bool{false, true, true, false} {
		if err := entry.Set(on); err != nil || entry.Enabled() != on || moved.Enabled() {
			t.Fatalf("after Set(%v): %v, enabled %v, moved copy enabled %v", on, err, entry.Enabled(), moved.Enabled())
		}
	}
}

func TestATemporaryCopyOfTheAppIsRefused(t *testing.T) {
	entry := For([]string{"/private/var/folders/x/T/AppTranslocation/1/d/gateway"}).In(t.TempDir())
	if err := entry.Set(true); !errors.Is(err, errTranslocated) || entry.Enabled() {
		t.Errorf("%v, enabled %v", err, entry.Enabled())
	}
}

func TestAPathStaysTextInAPlist(t *testing.T) {
	command := []string{"/Apps/R&D </string>/gateway", "--config", "/a\"b"}
	var plist struct {
		Arguments []string `xml:"dict>array>string"`
	}
	if err := xml.Unmarshal(launchAgent(command), &plist); err != nil || !slices.Equal(plist.Arguments, command) {
		t.Errorf("%q, %v", plist.Arguments, err)
	}
}

func TestAPathStaysTextInADesktopEntry(t *testing.T) {
	got := string(desktopEntry([]string{"/my apps/gateway", "100% $x \"y\" \\\nHidden=true"}))
	if want := `Exec="/my apps/gateway" "100%% \\$x \\"y\\" \\\\\nHidden=true" "app" "--at-login"` + "\n"; !strings.Contains(got, want) {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestADesktopEntryNamesTheProgramThatItNeeds(t *testing.T) {
	got := string(desktopEntry([]string{"/my apps\\\n/gateway", "--config", "/c"}))
	if want := "\nTryExec=" + `/my apps\\\n/gateway` + "\n"; !strings.Contains(got, want) {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
