package turn

import (
	"crypto/rand"
	"regexp"
	"strings"
	"unicode"
)

// The ids that we give calls start with "call_", since some clients rename any other,
// and stay within the 40 characters that some allow.

// TagLength is that of a tag, which is in the alphabet of rand.Text.
const TagLength = 12

var bareCallID = regexp.MustCompile(`^call(?:s([A-Z2-7]{12})([A-Z2-7]{20})|([A-Z2-7]{26}))$`)

// NewCallID makes an id. A tag, unless it is empty, can be read back with TagOf.
func NewCallID(tag string) string {
	if tag == "" {
		return "call_" + rand.Text()
	}
	return "call_s" + tag + "_" + rand.Text()[:20]
}

// TagOf returns the tag in an id, or "".
func TagOf(id string) string {
	tag, _, _ := readCallID(id)
	return tag
}

// RestoreCallID gives one of our ids its punctuation back. Any other stays as it is.
func RestoreCallID(id string) string {
	switch tag, rest, ours := readCallID(id); {
	case !ours:
		return id
	case tag == "":
		return "call_" + rest
	default:
		return "call_s" + tag + "_" + rest
	}
}

func readCallID(id string) (tag, rest string, ours bool) {
	bare := strings.FieldsFunc(id, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	match := bareCallID.FindStringSubmatch(strings.Join(bare, ""))
	if match == nil {
		return "", "", false
	}
	return match[1], match[2] + match[3], true
}
