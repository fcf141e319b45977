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
// line for each string.
func Readable(raw []byte) string {
	var lines []string
	name := "" // of the member that is being read
	for d := jsontext.NewDecoder(bytes.NewBuffer(raw), Lenient); ; {
		token, err := d.ReadToken()
		if err != nil {
			return strings.Join(lines, "\n")
		}
		if token.Kind() != '"' {
			continue
		}
		switch container, length := d.StackIndex(d.StackDepth()); {
		case container == '{' && length%2 == 1:
			if name = token.String(); isForPrograms(name) {
				_ = d.SkipValue() // the next read finds any error
			}
		case IsOpaque(token.String()):
		case slices.Contains(wordy, name):
			lines = append(lines, token.String())
		default:
			lines = append(lines, name[:min(len(name), 64)]+": "+token.String())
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
