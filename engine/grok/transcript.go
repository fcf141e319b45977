package grok

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"slices"
	"strings"

	"gateway/engine/grok/acp"
	"gateway/engine/grok/toolhost"
	"gateway/engine/turn"
)

// A Receipt lets us tell later whether a tool result reached the CLI's history.
// It holds a hash of the result's first bytes, and none of them.
type Receipt struct {
	CallID string            `json:"call"`
	Size   int               `json:"size"`
	Sum    [sha256.Size]byte `json:"sum"`
}

// NewReceipt describes the result for the call that the CLI knows by this id.
func NewReceipt(callID string, result []turn.Part) Receipt {
	head := ""
	if !turn.HasAttachment(result) { // images reorder the text around them
		head = toolhost.KeepDataURIs(turn.JoinText(result))
		head = head[:min(len(head), 256)]
	}
	return Receipt{CallID: callID, Size: len(head), Sum: sha256.Sum256([]byte(head))}
}

// fit says how well a result in the history matches the receipt, or 0 if it does
// not. Identical calls cannot be told apart on the wire, so their results may
// have changed places: content counts for more than the call's id.
func (r Receipt) fit(callID, content string) int {
	own := 0
	if r.CallID == callID {
		own = 1
	}
	switch {
	case r.Size == 0 && content != "":
		// The CLI's own notes on a lost call all begin with this word.
		if !strings.HasPrefix(content, "Tool ") {
			return own
		}
	case r.Size >= 0 && len(content) >= r.Size && sha256.Sum256([]byte(content[:r.Size])) == r.Sum:
		return 2 + own
	}
	return 0
}

// Arrivals is what a session's history holds of one batch of results.
type Arrivals struct {
	Results      map[string]bool // by call id
	Interjection bool
}

// ErrUnknowable reports that the history does not show what arrived.
var ErrUnknowable = errors.New("the transcript does not show what the model was given")

// Audit reads what a CLI had written down when it died. A result that was
// handed over in its last moments may or may not be there, and no method tells.
// The format is the CLI's own, so anything unexpected is ErrUnknowable.
func (h Home) Audit(workspace, session string, receipts []Receipt) (Arrivals, error) {
	_, history, err := h.history(workspace, session)
	if err != nil || len(receipts) == 0 {
		return Arrivals{}, ErrUnknowable
	}
	return audit(bytes.NewReader(history), receipts)
}

func audit(transcript io.Reader, receipts []Receipt) (found Arrivals, err error) {
	for text, err := range acp.Lines(transcript) {
		var line historyLine
		switch {
		case errors.Is(err, io.EOF) && found.Results != nil:
			return found, nil
		case err != nil || acp.Decode(text, &line) != nil:
			return Arrivals{}, ErrUnknowable
		case slices.Contains(line.Calls, calledTool{receipts[0].CallID}):
			found = Arrivals{Results: map[string]bool{}}
		case found.Results != nil && !found.note(line, receipts):
			return Arrivals{}, ErrUnknowable
		}
	}
	return Arrivals{}, ErrUnknowable
}

// note takes in a line that follows the calls, and reports whether it could.
func (a *Arrivals) note(line historyLine, receipts []Receipt) bool {
	switch line.Type {
	case "tool_result":
		if !slices.ContainsFunc(receipts, func(r Receipt) bool { return r.CallID == line.CallID }) {
			break
		}
		var content string
		if acp.Decode(line.Content, &content) != nil {
			return false
		}
		a.credit(line.CallID, content, receipts)
	case "user":
		a.Interjection = a.Interjection || line.Synthetic == "interjection"
	case "assistant", "reasoning":
	default:
		return false
	}
	return true
}

func (a *Arrivals) credit(callID, content string, receipts []Receipt) {
	best, bestFit := "", 0
	for _, r := range receipts {
		if fit := r.fit(callID, content); fit > bestFit && !a.Results[r.CallID] {
			best, bestFit = r.CallID, fit
		}
	}
	if best != "" {
		a.Results[best] = true
	}
}
