// Package words puts a gateway's status into the words that the menu and the
// window share.
package words

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"gateway/engine/control"
)

// Count is a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Join puts a dot between the parts that are not empty.
func Join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), " · ")
}

// Plain makes one line of valid text out of anything, such as a folder's name.
// macOS crashes on a menu title that is not UTF-8, and D-Bus refuses one.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(text, "?"))
}

// Shorten cuts the middle out of a long name, since names tend to differ at the ends.
func Shorten(name string, limit int) string {
	runes := []rune(Plain(name))
	if len(runes) <= limit {
		return string(runes)
	}
	tail := (limit - 1) / 3
	return string(runes[:limit-1-tail]) + "…" + string(runes[len(runes)-tail:])
}

// Capital gives a text a capital letter.
func Capital(text string) string {
	if first, size := utf8.DecodeRuneInString(text); size > 0 {
		return string(unicode.ToUpper(first)) + text[size:]
	}
	return ""
}

// Sentence gives an error's text a capital and a full stop.
func Sentence(text string) string {
	if text = Capital(strings.TrimSpace(text)); text != "" && !strings.ContainsAny(text[len(text)-1:], ".?!") {
		text += "."
	}
	return text
}

// Model leaves out the provider, which is on show already.
func Model(name string) string { return Plain(name[strings.LastIndex(name, "/")+1:]) }

// Account says who is signed in.
func Account(p control.Provider) string {
	if !p.SignedIn {
		return "Not signed in"
	}
	return cmp.Or(Plain(p.Email), "Signed in")
}

// Capacity is such as "2 of 4 sessions, 2 free".
func Capacity(p control.Provider) string {
	if p.Mode == control.OneShot && len(p.Sessions) == 0 {
		return "One-shot mode keeps no sessions"
	}
	return fmt.Sprintf("%d of %s, %d free", p.Capacity.Live, Count(p.Capacity.Max, "session"), p.Capacity.Remaining)
}

// Closes is the time that a session has left, or empty while it has no timer.
func Closes(s control.Session, now time.Time) string {
	if s.ClosesAt == nil {
		return ""
	}
	return "closes in " + span(s.ClosesAt.Sub(now))
}

// Ago is how long ago something happened.
func Ago(then, now time.Time) string {
	if now.Sub(then) < time.Minute {
		return "just now"
	}
	return span(now.Sub(then)) + " ago"
}

func span(d time.Duration) string {
	switch minutes := max(int(math.Round(d.Minutes())), 1); {
	case minutes < 100:
		return fmt.Sprintf("%d min", minutes)
	case d < 36*time.Hour:
		return fmt.Sprintf("%.0f h", d.Hours())
	default:
		return fmt.Sprintf("%.0f days", d.Hours()/24)
	}
}
