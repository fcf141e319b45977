package grok

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const zeroWidthSpace = "\u200b"

// maxPath is the longest path that either system opens.
const maxPath = 4096

// lookupBudget bounds the work for one text, in bytes of path, and covers tens
// of thousands of mentions. Past it, whatever looks like a path is defused.
const lookupBudget = 8 << 20

// defuse keeps the CLI from acting on a prompt's text. It would run a leading
// slash command (/always-approve turns permissions off), and upload any file
// named after an @. Text that would do neither stays exactly as it is.
// The working folder must exist, or no path that leads out of it is found.
func defuse(text, workDir string) string {
	var b strings.Builder
	files := fileFinder{workDir: workDir, budget: lookupBudget}
	if strings.HasPrefix(strings.TrimSpace(text), "/") {
		b.WriteString(zeroWidthSpace)
	}
	for {
		before, after, found := strings.Cut(text, "@")
		b.WriteString(before)
		if !found {
			return b.String()
		}
		b.WriteByte('@')
		previous, _ := utf8.DecodeLastRuneInString(before)
		inWord := previous < utf8.RuneSelf && (unicode.IsLetter(previous) || unicode.IsDigit(previous))
		if !inWord && files.mentioned(after) {
			b.WriteString(zeroWidthSpace)
		}
		text = after
	}
}

// A fileFinder tells which mentions the CLI could upload.
type fileFinder struct {
	workDir string
	budget  int
}

// mentioned reports whether the text after an @ begins with a file's path.
func (f *fileFinder) mentioned(text string) bool {
	text = strings.TrimLeftFunc(text, unicode.IsSpace) // the CLI skips spaces after an @
	// The working folder is empty, so only a path out of it can name a file.
	if text == "" || text[0] != '/' && text[0] != '.' {
		return false
	}
	if f.budget < 0 {
		return true
	}
	token := text[:min(len(text), maxPath)]
	if end := strings.IndexFunc(token, unicode.IsSpace); end >= 0 {
		token = token[:end]
	}
	f.budget -= len(token)
	return f.namesFile(token)
}

// namesFile reports whether the token, or the part of it before some
// punctuation such as ":10-20", is anything but a folder. It stops at the
// first folder on the way that does not exist.
func (f *fileFinder) namesFile(token string) bool {
	base := ""
	if !filepath.IsAbs(token) {
		base = f.workDir + "/"
	}
	for i, r := range token + "/" {
		if i == 0 || unicode.IsLetter(r) || unicode.IsDigit(r) {
			continue
		}
		f.budget -= 128 + len(base) + i
		if f.budget < 0 {
			return true
		}
		info, err := os.Stat(base + token[:i])
		switch {
		case err == nil && (!info.IsDir() || differsByProcess(info)):
			return true
		case err != nil && r == '/':
			return false
		}
	}
	return false
}

// differsByProcess reports a folder in which the CLI would find other files
// than we do. Its /proc/self/cwd leads to its home, and so to the credential.
func differsByProcess(dir os.FileInfo) bool {
	return slices.ContainsFunc([]string{"/proc", "/dev/fd"}, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && os.SameFile(dir, info)
	})
}
