package wire

import (
	"bytes"
	"encoding/json/jsontext"
	"slices"
	"strings"
)

var (
	// wordy members hold prose, which needs no label.
	wordy = []string{"text", "content", "output", "message", "summary"}
	// unwordy members, and all under them, are for programs.
	unwordy = []string{"type", "id", "status", "role", "signature", "metadata", "tools"}
)

// Readable gathers the words in a JSON value of a shape that we do not know, a
// line for each string. A member's name labels only the first string under it, so
// the result is never longer than the value.
func Readable(raw []byte) string {
	var lines strings.Builder
	label := ""
	for d := jsontext.NewDecoder(bytes.NewBuffer(raw), Lenient); ; {
		token, err := d.ReadToken()
		if err != nil {
			return strings.TrimSuffix(lines.String(), "\n")
		}
		if token.Kind() != '"' {
			continue
		}
		text := token.String()
		container, length := d.StackIndex(d.StackDepth())
		switch isName := container == '{' && length%2 == 1; {
		case isName && isForPrograms(text):
			_ = d.SkipValue() // the next read finds any error
		case isName && slices.Contains(wordy, text):
			label = ""
		case isName:
			label = text[:min(len(text), 64)] + ": "
		case !IsOpaque(text):
			lines.Grow(len(label) + len(text) + 1)
			lines.WriteString(label)
			lines.WriteString(text)
			lines.WriteByte('\n')
			label = ""
		}
	}
}

func isForPrograms(name string) bool {
	return slices.Contains(unwordy, name) || strings.HasSuffix(name, "_id") || strings.HasPrefix(name, "encrypted_")
}

// IsOpaque recognises ciphertext, data and the empty string: nobody writes a
// hundred bytes of ASCII without a space or a stop.
func IsOpaque(text string) bool {
	if _, data, ok := strings.Cut(text[:min(len(text), 100)], ";base64,"); ok && !strings.Contains(data, " ") {
		return true
	}
	const base64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_="
	return (len(text) >= 100 || text == "") && strings.Trim(text, base64) == ""
}
