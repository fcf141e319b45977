package turn

import (
	"regexp"
	"strings"
)

// Agents put context of their own around what the user says: tagged blocks, and the time.

var (
	opening = regexp.MustCompile(`^(?:<<<BEGIN_(\w{1,64})>>>|<([A-Za-z][\w.:-]{0,63})(?:\s[^<>]*)?/?>)`)
	// wrapper names the tags that hold the user's words themselves.
	wrapper = regexp.MustCompile(`(?i)^(?:user|(?:user[_-]?)?(?:input|query|message|request|prompt|task|question|feedback))$`)
	// inline names those that people write inside a sentence.
	inline = regexp.MustCompile(`^(?:[abiqsu]|em|tt|strong|code|span|mark|small|su[bp]|kbd|del|ins)$`)
	// timestamp is a time in brackets, or else one after a date or a weekday.
	timestamp = regexp.MustCompile(`^(?:[\[(][^\])\n]{0,40}\d:\d\d[^\])\n]{0,30}[\])]|` +
		`(?:(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\w*,?|\d{4}-\d\d-\d\d)[T ]){1,2}\d?\d:\d\d\S*(?: [A-Z]{2,4}\b)?(?: [-–|])?\s)`)
)

const (
	maxTag = 512 // bytes
	// maxUnclosed keeps the search linear: each tag that is never closed costs a pass.
	maxUnclosed = 32
)

// Words is what the user wrote in a message, without the context around it.
func (it Item) Words() string {
	words, _ := SplitContext(it.Text())
	return words
}

// SplitContext takes the context out of a message's text.
func SplitContext(text string) (words string, context []string) {
	words, context = splitBlocks(text, true)
	words = strings.TrimSpace(words)
	if time := timestamp.FindString(words[:min(len(words), maxTag)]); time != "" {
		words, context = strings.TrimSpace(words[len(time):]), append(context, time)
	}
	return words, context
}

// splitBlocks looks inside a wrapper too, unless the text is already inside one.
func splitBlocks(text string, outer bool) (words string, context []string) {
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
			inner, blocks := e.inner, []string(nil)
			if outer {
				inner, blocks = splitBlocks(inner, false)
			}
			own, context, from = append(own, text[from:e.start], inner), append(context, blocks...), e.end
		case e.isBlock(text, from):
			own, context, from = append(own, text[from:e.start]), append(context, text[e.start:e.end]), e.end
		}
	}
	return strings.Join(append(own, text[from:]), ""), context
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
	size := innerSize(text[e.end:], "<"+e.name, closing)
	if size >= 0 {
		e.inner, e.end = text[e.end:e.end+size], e.end+size+len(closing)
	}
	return e, size >= 0
}

// innerSize finds the closing tag that is not one of a nested element's, or is negative.
func innerSize(text, opening, closing string) int {
	for size, depth := 0, 1; ; size += len(closing) {
		part, _, found := strings.Cut(text[size:], closing)
		if !found {
			return size - len(closing) // the last, where a tag was only mentioned
		}
		size += len(part)
		if depth += strings.Count(part, opening+">") + strings.Count(part, opening+" ") - 1; depth == 0 {
			return size
		}
	}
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
	if !inline.MatchString(e.name) {
		return startsLine || endsLine || strings.Contains(e.inner, "\n")
	}
	return startsLine && endsLine
}
