// Package locale keeps Fyne from complaining about a locale such as C.UTF-8,
// which names no language. Fyne does that while it is being initialised, and so
// ahead of every command.
//
// Go initialises the packages that are ready in the order of their paths. This
// one must import no more than github.com/jeandeaual/go-locale does: it then
// comes before that package, which Fyne waits for.
package locale

import (
	"os"
	"strings"
)

func init() { NameLanguage() }

// undo takes back what NameLanguage did.
var undo = func() {}

// NameLanguage sets LANGUAGE to English if the locale names no language.
func NameLanguage() {
	before, wasSet := os.LookupEnv("LANGUAGE")
	if name, _, _ := strings.Cut(current(), "."); before != "" || name != "C" && name != "POSIX" {
		return
	}
	_ = os.Setenv("LANGUAGE", "en")
	undo = func() {
		if wasSet {
			_ = os.Setenv("LANGUAGE", before)
		} else {
			_ = os.Unsetenv("LANGUAGE")
		}
	}
}

// Restore puts the user's environment back, for the programs that this one starts.
func Restore() {
	undo()
	undo = func() {}
}

func current() string {
	for _, variable := range []string{"LC_ALL", "LC_MESSAGES", "LANG"} {
		if value := os.Getenv(variable); value != "" {
			return value
		}
	}
	return ""
}
