package grok

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"
)

const zeroWidthSpace = "\u200b"

// maxPath is the longest path that either system opens.
const maxPath = 4096

// defuse keeps the CLI from acting on a prompt's text. It would run a leading
// slash command (/always-approve turns permissions off), and upload any file
// named after an @. Text that would do neither stays exactly as it is.
func defuse(text, workDir string) string {
	var b strings.Builder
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
		if !inWord && namesFile(nextToken(after), workDir) {
			b.WriteString(zeroWidthSpace)
		}
		text = after
	}
}

// nextToken returns the next word if it could be a path out of the working
// folder. That folder is empty, so no other word can name a file.
func nextToken(text string) string {
	text = strings.TrimLeftFunc(text, unicode.IsSpace) // the CLI skips spaces after an @
	if text == "" || text[0] != '/' && text[0] != '.' {
		return ""
	}
	text = text[:min(len(text), maxPath)]
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return text[:end]
	}
	return text
}

// namesFile reports whether the token, or the part of it before some
// punctuation such as ":10-20", is anything but a folder. It stops at the
// first folder on the way that does not exist.
func namesFile(token, workDir string) bool {
	if token == "" {
		return false
	}
	if !filepath.IsAbs(token) {
		workDir += "/"
	} else {
		workDir = ""
	}
	nameStart := 0
	for i, r := range token + "/" {
		if i == 0 || unicode.IsLetter(r) || unicode.IsDigit(r) {
			continue
		}
		if i-nameStart > 256 {
			return false
		}
		info, err := os.Stat(workDir + token[:i])
		switch {
		case err == nil && !info.IsDir():
			return true
		case r == '/' && err != nil:
			return false
		case r == '/':
			nameStart = i
		}
	}
	return false
}
