package lookout

import (
	"os"
	"path/filepath"
	"testing"
)

// The desktop app's own tests crash a real process.
func TestADismissedLookoutRunsNothing(t *testing.T) {
	mark := filepath.Join(t.TempDir(), "mark")
	dismiss, err := Post([]string{"touch", mark})
	if err != nil {
		t.Fatal(err)
	}
	dismiss()
	dismiss()
	if _, err := os.Stat(mark); err == nil {
		t.Error("the command ran")
	}
}
