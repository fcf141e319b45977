package locale

import (
	"os"
	"testing"
)

func TestOnlyALocaleWithNoLanguageIsGivenOneAndOnlyUntilItIsRestored(t *testing.T) {
	for _, c := range []struct{ all, lang, language, want string }{
		{"", "C.UTF-8", "", "en"},
		{"C.utf8", "de_DE.UTF-8", "", "en"},
		{"ja_JP.UTF-8", "C.UTF-8", "", ""},
		{"", "C.UTF-8", "fr", "fr"},
	} {
		t.Setenv("LC_ALL", c.all)
		t.Setenv("LC_MESSAGES", "")
		t.Setenv("LANG", c.lang)
		t.Setenv("LANGUAGE", c.language)
		NameLanguage()
		named := os.Getenv("LANGUAGE")
		Restore()
		if restored := os.Getenv("LANGUAGE"); named != c.want || restored != c.language {
			t.Errorf("%+v: LANGUAGE was %q, and then %q", c, named, restored)
		}
	}
}
