package codex

import (
	"strings"

	"gateway/engine/turn"
	"gateway/engine/wire/responses"
)

// repair corrects the two slips of Grok's that Codex rejects a call for.
func repair(call *turn.Item) {
	responses.RepairNumbers(call)
	if call.Freeform && call.Tool.Name == "apply_patch" {
		call.Arguments = repairPatch(call.Arguments)
	}
}

const (
	beginPatch = "*** Begin Patch"
	endPatch   = "\n*** End Patch"
)

// repairPatch keeps the text from a patch's first marker to its last. Grok likes to
// add stars, lines or tags around them, and Codex rejects those.
func repairPatch(patch string) string {
	_, body, begun := strings.Cut(patch, beginPatch)
	if !begun {
		return patch
	}
	body = strings.TrimLeft(body, " \t*")
	if edits, _, ended := strings.CutLast(body, endPatch); ended {
		newline := body[len(strings.TrimRight(body, "\r\n")):]
		body = edits + endPatch + newline
	}
	return beginPatch + body
}
