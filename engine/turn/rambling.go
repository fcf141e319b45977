package turn

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// A model that falls into a loop writes the same thing until its output limit, which is
// paid for to the last token.
const (
	// maxPeriod is the longest passage whose repeats are looked for, and also how much
	// a text grows between two looks.
	maxPeriod = 2 << 10
	// A passage may repeat for this many bytes. Tables and test data get more than prose.
	maxRepeatedProse = 16 << 10
	maxRepeatedData  = 64 << 10
)

var prose = regexp.MustCompile(`\pL \pL+ \pL+ \pL|\pL[.!?]\s|[。！？]`)

// rambles reports whether a text ends in one passage, repeated past any use.
func rambles(text string) bool {
	if len(text) < maxRepeatedProse {
		return false
	}
	recent := text[len(text)-2*maxPeriod:]
	earlier := strings.LastIndex(recent[:len(recent)-1], recent[maxPeriod:])
	if earlier < 0 {
		return false
	}
	period, limit := maxPeriod-earlier, maxRepeatedData
	// A little more than one passage, since the text may end anywhere in it.
	if passage := recent[len(recent)-period-utf8.UTFMax:]; prose.MatchString(passage) && !strings.Contains(passage, "|") {
		limit = maxRepeatedProse
	}
	return len(text) >= limit && strings.HasSuffix(text[:len(text)-period], text[len(text)-limit+period:])
}

// Rambling reports whether the open item has begun to repeat itself without end.
func (r *Reply) Rambling() bool { return r.rambling }
