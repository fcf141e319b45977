package toolhost

import (
	"bytes"
	"crypto/rand"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"gateway/engine/grok/acp"
	"gateway/engine/turn"
)

// Call turns the input that Grok wrote into the caller's tool call, under a
// new id.
func (e Entry) Call(input jsontext.Value) turn.Item {
	call := turn.Item{Kind: turn.Call, CallID: "call_" + rand.Text(), Tool: e.ToolName, Freeform: e.Freeform}
	switch {
	case e.Freeform && e.Name == "apply_patch":
		call.Arguments = mendPatch(freeformText(input))
	case e.Freeform:
		call.Arguments = freeformText(input)
	default:
		call.Arguments = mendNumbers(input)
	}
	return call
}

// Signature is equal for two inputs that the CLI would send as the same
// arguments. A tools/call carries no id, so this is all there is to match on.
func Signature(input jsontext.Value) string {
	if input.Kind() != '{' {
		return "{}"
	}
	canonical := jsontext.Value(mendNumbers(input))
	_ = canonical.Canonicalize(jsontext.CanonicalizeRawInts(false)) // left as it is on failure
	return string(canonical)
}

// freeformText also takes a bare string, or a lone string under another key.
func freeformText(input jsontext.Value) string {
	var text string
	if acp.Decode(input, &text) == nil {
		return text
	}
	var fields map[string]jsontext.Value
	_ = acp.Decode(input, &fields) // no fields: the tool itself will object
	for name, value := range fields {
		if (name == "input" || len(fields) == 1) && acp.Decode(value, &text) == nil {
			return text
		}
	}
	return string(input)
}

const (
	beginPatch = "*** Begin Patch"
	endPatch   = "\n*** End Patch"
)

// mendPatch keeps the text from a patch's first marker to its last. Grok likes to
// add stars, lines or tags around them, and Codex rejects those.
func mendPatch(patch string) string {
	_, body, begun := strings.Cut(patch, beginPatch)
	if !begun {
		return patch
	}
	body = strings.TrimLeft(body, " \t*")
	if end := strings.LastIndex(body, endPatch); end >= 0 {
		newline := body[len(strings.TrimRight(body, "\r\n")):]
		body = body[:end] + endPatch + newline
	}
	return beginPatch + body
}

// mendNumbers writes 7.0 as 7, because Grok writes whole numbers as floats and
// Codex rejects those for its integer parameters. All else stays byte for byte.
func mendNumbers(input jsontext.Value) string {
	if input.Kind() != '{' {
		return "{}"
	}
	var mended []byte
	copied := 0
	decoder := jsontext.NewDecoder(bytes.NewBuffer(input), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		if decoder.PeekKind() != '0' {
			if _, err := decoder.ReadToken(); err != nil {
				return string(append(mended, input[copied:]...))
			}
			continue
		}
		number, err := decoder.ReadValue()
		if err != nil {
			return string(input)
		}
		if whole, ok := wholeFloat(number); ok {
			end := int(decoder.InputOffset())
			mended = strconv.AppendInt(append(mended, input[copied:end-len(number)]...), whole, 10)
			copied = end
		}
	}
}

func wholeFloat(number []byte) (int64, bool) {
	if !bytes.ContainsAny(number, ".eE") {
		return 0, false
	}
	f, err := strconv.ParseFloat(string(number), 64)
	if err != nil || f != math.Trunc(f) || math.Abs(f) >= 1<<53 {
		return 0, false
	}
	// Parsing rounds, so a fraction can pass for a whole number until the digits
	// are compared.
	mantissa, _, _ := strings.Cut(strings.ToLower(string(number)), "e")
	return int64(f), significant(mantissa) == significant(strconv.FormatInt(int64(f), 10))
}

func significant(decimal string) string {
	return strings.Trim(strings.Replace(decimal, ".", "", 1), "-0")
}
