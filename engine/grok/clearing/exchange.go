package clearing

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"regexp"
	"slices"
	"strings"

	"gateway/engine/turn"
)

// Separator ends a tool's own output, where more rides along with it. What follows may be
// the user's words or instructions, and is never cleared.
const Separator = "[End of the tool's output.]"

const (
	// shortText is the most bytes that are not worth a placeholder, and the risk of a recall.
	shortText = 240
	// argumentHead is how much of an argument stays, to show which file or command it was.
	argumentHead = 48
	// The CLI leaves imageNote in a result for each image, which then gets a line of its own.
	imageNote = "[image content will be provided separately]"
)

// A keeper stores a piece, and returns its placeholder.
type keeper func(Piece) string

// clear leaves the replies, and all that the user said.
func (e *exchange) clear(keep keeper, withResults bool) {
	e.lines = slices.DeleteFunc(e.lines, func(l *line) bool { return l.Type == reasoningLine })
	for _, l := range e.lines {
		for i, call := range l.Calls {
			if short := clearArguments(jsontext.Value(call.Arguments), keep, true); short != nil {
				l.Calls[i].Arguments, l.raw = string(short), nil
			}
		}
	}
	if withResults {
		e.clearResults(keep)
	}
}

// clearArguments gives each long member of an object a placeholder, and returns nil if it
// has none. The members of use_tool's input count as the call's own.
func clearArguments(object jsontext.Value, keep keeper, outer bool) jsontext.Value {
	var members map[string]jsontext.Value
	if len(object) <= shortText || json.Unmarshal(object, &members, lenient) != nil {
		return nil
	}
	changed := false
	for name, value := range members {
		text := string(value)
		if value.Kind() == '"' {
			_ = json.Unmarshal(value, &text, lenient) // it is a string
		}
		var short jsontext.Value
		switch {
		case outer && name == "tool_input" && value.Kind() == '{':
			short = clearArguments(value, keep, false)
		case len(text) > shortText:
			short = quote(strings.ToValidUTF8(text[:argumentHead], "") + "…" + keep(Piece{Text: text}))
		}
		if short != nil {
			members[name], changed = short, true
		}
	}
	if !changed {
		return nil
	}
	return rewrite(object, members)
}

// rewrite lays members out in the order of an object's own.
func rewrite(object jsontext.Value, members map[string]jsontext.Value) jsontext.Value {
	var out strings.Builder
	in, encoder := jsontext.NewDecoder(strings.NewReader(string(object)), lenient), jsontext.NewEncoder(&out, lenient)
	for token, err := in.ReadToken(); err == nil; token, err = in.ReadToken() { // it has been read once, so nothing fails
		_ = encoder.WriteToken(token)
		if token.Kind() == '"' {
			_, _ = encoder.WriteValue(members[token.String()]), in.SkipValue()
		}
	}
	return jsontext.Value(strings.TrimSpace(out.String()))
}

// clearResults takes each result's images with it. Nothing but their order says whose they
// are, so all stay if any came with what rides along.
func (e *exchange) clearResults(keep keeper) {
	images := slices.DeleteFunc(slices.Clone(e.lines), func(l *line) bool { return l.Synthetic != "system_reminder" || len(l.images()) != 1 })
	results := slices.DeleteFunc(slices.Clone(e.lines), func(l *line) bool { return l.Type != resultLine || e.speaksForUser(l) })
	if slices.ContainsFunc(results, func(l *line) bool { _, rest := l.split(); return strings.Contains(rest, imageNote) }) {
		return
	}
	for _, l := range results {
		own, rest := l.split()
		piece := Piece{Text: own}
		for _, image := range images[:min(strings.Count(own, imageNote), len(images))] {
			piece.Images, images = append(piece.Images, image.images()...), images[1:]
			e.lines = slices.DeleteFunc(e.lines, func(other *line) bool { return other == image })
		}
		if len(own) > shortText || len(piece.Images) > 0 {
			l.setResult(keep(piece) + rest)
		}
	}
}

var (
	// guiding matches the tools that put a question or a plan to the user, or load instructions.
	guiding = regexp.MustCompile(`(?i)(?:^|[^t])ask|question|user_?input|skill|plan`)
	// reporting opens a result that passes on what the user did, such as why they said no.
	reporting = regexp.MustCompile(`(?i)^\W*(?:error\W*)?(?:the )?user\b`)
)

// speaksForUser reports whether a result may be the user's own words or instructions.
func (e *exchange) speaksForUser(result *line) bool {
	return reporting.MatchString(result.result[:min(len(result.result), 32)]) ||
		slices.ContainsFunc(e.calls(), func(c toolCall) bool { return c.ID == result.CallID && guiding.MatchString(c.tool()) })
}

// split parts a result into the tool's own output, and all from the separator on. Clients
// add instructions to a result in a reminder, which counts as one.
func (l *line) split() (own, rest string) {
	own = l.result
	for _, start := range []string{Separator, "<system-reminder>"} {
		if before, _, found := strings.Cut(own, start); found {
			own = strings.TrimSuffix(before, "\n")
		}
	}
	return own, l.result[len(own):]
}

// notRun matches what the CLI writes for a call that had no result when it stopped.
var notRun = regexp.MustCompile(`^Tool .{0,200}(?:not executed|cancel)`)

// putResult replaces what the CLI wrote for a call that it held when it was stopped. A real
// result stays, since equal calls may have changed places.
func (e *exchange) putResult(callID, text string) error {
	if !slices.ContainsFunc(e.calls(), func(c toolCall) bool { return c.ID == callID }) {
		return ErrUnknownLayout
	}
	i := slices.IndexFunc(e.lines, func(l *line) bool { return l.Type == resultLine && l.CallID == callID })
	if i < 0 {
		i, e.lines = len(e.lines), append(e.lines, &line{Type: resultLine, CallID: callID})
	}
	if l := e.lines[i]; l.raw == nil || notRun.MatchString(l.result) {
		l.setResult(text)
	}
	return nil
}

// Parts are the piece as a tool's result.
func (p Piece) Parts() []turn.Part {
	parts := []turn.Part{{Text: strings.Replace(p.Text, "\n"+imageNote, "", len(p.Images))}}
	for _, url := range p.Images {
		kind, data, _ := strings.Cut(strings.TrimPrefix(url, "data:"), ";base64,")
		parts = append(parts, turn.Part{Attachment: &turn.Attachment{MIME: kind, Base64: data}})
	}
	return parts
}
