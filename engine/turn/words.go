package turn

import (
	"regexp"
	"strings"
)

// Agents put context of their own around what the user says: tagged blocks, and the time.

var (
	opening = regexp.MustCompile(`^(?:<<<BEGIN_(\w{1,64})>>>|<([A-Za-z][\w.:-]{0,63})(?:\s[^<>]*)?/?>)`)
	// wrapper names the tags that hold the user's words themselves.
	wrapper   = regexp.MustCompile(`(?i)^(?:user|(?:user[_-]?)?(?:input|query|message|request|prompt|task|question|feedback))$`)
	timestamp = regexp.MustCompile(`^(?:[\[(][^\])\n]{0,40}\d:\d\d[^\])\n]{0,30}[\])]|\d{4}-\d\d-\d\d[T ]\d\d:\d\d\S*\s)`)
)

const (
	maxTag = 512 // bytes
	// maxUnclosed keeps the search linear: each tag that is never closed costs a pass.
	maxUnclosed = 32
	// longestInline is the longest name of a tag that people write inside a sentence.
	longestInline = len("strong")
)

// Words is what the user wrote in a message, without the context around it.
func (it Item) Words() string {
	words, _ := SplitContext(it.Text())
	return words
}

// SplitContext takes the context out of a message's text.
func SplitContext(text string) (words string, context []string) {
	var (
		own      []string
		from     int // the start of the words that are not yet in own
		unclosed int
	)
	for at := 0; unclosed < maxUnclosed; {
		next := strings.IndexByte(text[at:], '<')
		if next < 0 {
			break
		}
		e, closed := elementAt(text, at+next)
		switch at = e.end; {
		case !closed:
			unclosed++
		case wrapper.MatchString(e.name):
			own, from = append(own, text[from:e.start], e.inner), e.end
		case e.isBlock(text, from):
			own, context, from = append(own, text[from:e.start]), append(context, text[e.start:e.end]), e.end
		}
	}
	words = strings.TrimSpace(strings.Join(append(own, text[from:]), ""))
	if time := timestamp.FindString(words[:min(len(words), maxTag)]); time != "" {
		words, context = strings.TrimSpace(words[len(time):]), append(context, time)
	}
	return words, context
}

// An element is a pair of tags with what stands between them.
type element struct {
	name, inner string
	start, end  int
}

// elementAt reads the element that starts at a '<'. It has no name if that starts no tag.
func elementAt(text string, start int) (e element, closed bool) {
	var tag []string
	if head := text[start:min(len(text), start+maxTag)]; mayOpen(head) {
		tag = opening.FindStringSubmatch(head)
	}
	if tag == nil {
		return element{start: start, end: start + 1}, true
	}
	e = element{name: tag[2], start: start, end: start + len(tag[0])}
	closing := "</" + e.name + ">"
	switch {
	case tag[1] != "":
		e.name, closing = "BEGIN_"+tag[1], "<<<END_"+tag[1]+">>>"
	case strings.HasSuffix(tag[0], "/>"):
		return e, true
	}
	if e.inner, _, closed = strings.Cut(text[e.end:], closing); closed {
		e.end += len(e.inner) + len(closing)
	}
	return e, closed
}

// mayOpen spares the pattern most of the signs that start no tag.
func mayOpen(head string) bool {
	next := strings.IndexAny(head[1:], "<>")
	return next > 0 && head[1+next] == '>' || strings.HasPrefix(head, "<<<BEGIN_")
}

// isBlock tells context from a tag inside a sentence. The sentence starts no earlier than from.
func (e element) isBlock(text string, from int) bool {
	if e.name == "" {
		return false
	}
	before, after := strings.TrimRight(text[from:e.start], " \t"), strings.TrimLeft(text[e.end:], " \t\r")
	startsLine, endsLine := before == "" || strings.HasSuffix(before, "\n"), after == "" || after[0] == '\n' || after[0] == '<'
	if len(e.name) > longestInline {
		return startsLine || endsLine || strings.Contains(e.inner, "\n")
	}
	return startsLine && endsLine
}
