package grok

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// In these, ^ marks where a zero-width space belongs and $ is a folder that
// holds "file", "a:b", "é" and the empty working folder.
var defused = []string{
	"^/always-approve", "^ \n/compact now", "not /first", "",
	"@^$/file", "see (@^$/file), then", "@^$/file:1-2", "@^$/file:L1-L2", "@^$/a:b", "@^$/é", "@^$/file's",
	"@^../file", "@^./../work/../file", "@@^$/file", "a@@^$/file", "@^ $/file", "@^\n\u00a0$/file",
	"@^$/file @^$/file", "@x,@^$/file", "@^/dev/null", "@^/dev/fd/99",
	"@types/node", "@/components/Button", "@dataclass", "@file", "me@$/file", "@$", "@$/", "@..", "@$/files", "@$/none/../file",
	"@@ -1,2 +1,3 @@ func main() {", "@@\n-a\n+b", "@", "trailing @ ",
}

func defuseFolder(t testing.TB) (root, workDir string) {
	root = t.TempDir()
	for _, name := range []string{"file", "a:b", "é"} {
		put(t, filepath.Join(root, name), "private")
	}
	must(t, os.Mkdir(filepath.Join(root, "work"), 0o700))
	return root, filepath.Join(root, "work")
}

func TestOnlyWhatTheCLIWouldActOnIsDefused(t *testing.T) {
	root, workDir := defuseFolder(t)
	for _, marked := range defused {
		text, want := strings.NewReplacer("^", "", "$", root).Replace(marked), strings.NewReplacer("^", zeroWidthSpace, "$", root).Replace(marked)
		if got := defuse(text, workDir); got != want {
			t.Errorf("%q became %q", marked, got)
		}
	}
}

func TestAPathThroughTheCLIsOwnProcessIsDefused(t *testing.T) {
	if !exists("/proc/self") {
		t.Skip("this system has no /proc")
	}
	_, workDir := defuseFolder(t)
	if got := defuse("@/proc/self/cwd/../file", workDir); !strings.Contains(got, zeroWidthSpace) {
		t.Errorf("got %q", got)
	}
}

func TestTextThatSpendsTheLookupBudgetIsDefusedUnseen(t *testing.T) {
	root, workDir := defuseFolder(t)
	flood := strings.Repeat("@.", 100_000)
	got := defuse(flood+" @/components/Button @types/node @"+root+"/file", workDir)
	if want := " @\u200b/components/Button @types/node @\u200b" + root + "/file"; !strings.HasSuffix(got, want) {
		t.Errorf("ends in %q", got[len(got)-len(want):])
	}
}

var lineRange = regexp.MustCompile(`:L?\d+-L?\d+$`)

// uploads models the CLI's scan. It looks at every @, where the CLI skips some.
func uploads(text, workDir string) bool {
	for i, r := range text {
		previous, _ := utf8.DecodeLastRuneInString(text[:i])
		if r != '@' || unicode.IsLetter(previous) || unicode.IsDigit(previous) {
			continue
		}
		for word := range strings.FieldsSeq(text[i+1:]) {
			path := lineRange.ReplaceAllString(strings.TrimPrefix(word, "@"), "")
			if !filepath.IsAbs(path) {
				path = workDir + "/" + path
			}
			if info, err := os.Stat(path); err == nil && !info.IsDir() {
				return true
			}
			break
		}
	}
	return false
}

func FuzzDefuse(f *testing.F) {
	root, workDir := defuseFolder(f)
	for _, marked := range defused {
		f.Add(strings.ReplaceAll(marked, "^", ""))
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(text, "$", root)
		got := defuse(text, workDir)
		if uploads(got, workDir) || strings.HasPrefix(strings.TrimSpace(got), "/") {
			t.Fatalf("the CLI would act on %q", got)
		}
		if strings.ReplaceAll(got, zeroWidthSpace, "") != strings.ReplaceAll(text, zeroWidthSpace, "") {
			t.Fatalf("the text changed to %q", got)
		}
	})
}

func BenchmarkDefuse(b *testing.B) {
	_, workDir := defuseFolder(b)
	for name, unit := range map[string]string{
		"prose": "mail me@example.test about @types/node ", "dots": "@.", "slashes": "@/", "long paths": " @" + strings.Repeat("/.", 2000),
	} {
		text := strings.Repeat(unit, 16<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				defuse(text, workDir)
			}
		})
	}
}
