package codex

import (
	"cmp"
	"encoding/json/v2"
	"net/http"
	"regexp"
	"time"

	"gateway/engine/turn"
	"gateway/engine/wire"
	"gateway/engine/wire/responses"
)

// A Format is the Responses API with Codex's habits.
type Format struct{ parser responses.Parser }

// NewFormat returns the format for one server.
func NewFormat() *Format { return &Format{responses.NewParser()} }

const metadataHeader = "x-codex-turn-metadata"

func isGenuine(header http.Header) bool {
	return header.Get("originator") != "" && header.Get(metadataHeader) != ""
}

// Parse reads a request, and from its headers who is asking and why.
func (f *Format) Parse(header http.Header, body []byte) (*wire.Request, error) {
	req, err := f.parser.Parse(wire.Conversation(header), body)
	if err != nil {
		return nil, err
	}
	req.Habits = Client{Genuine: isGenuine(header)}
	req.Traits.ToolsCanWait, req.Traits.ResendsFailedReply = true, true
	req.History.Refine(cue)
	req.Tools.Refine(markRare)
	if isGenuine(header) {
		replaceVendorPrompt(&req.Request)
	}
	return req, identify(&req.Request, header)
}

var unprompted = regexp.MustCompile(`goal|wake|schedul|automation|hook`)

// A word is a member of the metadata. One whose type has changed reads as empty.
type word string

func (w *word) UnmarshalJSON(value []byte) error {
	_ = json.Unmarshal(value, (*string)(w))
	return nil
}

func identify(req *turn.Request, header http.Header) error {
	var meta struct {
		Kind       word `json:"request_kind"`
		Source     word `json:"thread_source"`
		ForkedFrom word `json:"forked_from_thread_id"`
		Parent     word `json:"parent_thread_id"`
		Turn       word `json:"turn_id"`
		Trigger    word `json:"turn_trigger"`
	}
	if text := header.Get(metadataHeader); text != "" && json.Unmarshal([]byte(text), &meta, wire.Lenient) != nil {
		return turn.ErrInvalid.Saying("The request is not valid: the %s header is not the JSON object that Codex sends.", metadataHeader)
	}
	req.Turn, req.Unprompted = string(meta.Turn), unprompted.MatchString(string(meta.Trigger))
	req.Parent = cmp.Or(string(meta.ForkedFrom), string(meta.Parent), header.Get("x-codex-parent-thread-id"))
	switch helper := header.Get("x-openai-subagent"); {
	case helper == "review" || helper == "guardian":
		req.Role = turn.Review
	case helper != "" || meta.Source == "subagent":
		req.Role = turn.SubAgent
	}
	switch {
	case meta.Source == "thread_title":
		req.Purpose = turn.Title
	case meta.Kind == "memory" || meta.Source == "memory_consolidation":
		req.Purpose = turn.Memory
	case meta.Kind == "prewarm":
		req.Purpose = turn.Prewarm
	case meta.Source == "system":
		req.Purpose = turn.Recap
	case meta.Kind == "compaction":
		req.Purpose, req.Choice = turn.Compaction, turn.Choice{None: true}
	}
	return nil
}

// Encoder starts a response.
func (*Format) Encoder(header http.Header, req *wire.Request) wire.Encoder {
	encoder := responses.NewEncoder(req, time.Now())
	encoder.Report = func(f *turn.Failure) *wire.OpenAIError { return report(header, f) }
	return encoder
}

// Refuse words a failure so that Codex shows our sentence.
func (*Format) Refuse(header, response http.Header, f *turn.Failure) (int, []byte) {
	if f.Code == turn.AllowanceSpent {
		// Codex drops the message of this one, but shows this header between "You've hit
		// your usage limit." and ", or try again later."
		response.Set("x-codex-promo-message", "Check your Grok subscription")
	}
	wire.NoRetry(response, f)
	return f.Code.Status(), report(header, f).Body()
}

func report(header http.Header, f *turn.Failure) *wire.OpenAIError {
	if isGenuine(header) && f.Code == turn.BadToken {
		f = f.Saying("The gateway's token is missing or wrong.").Offering(turn.Remedy{Action: turn.SetUpCodex})
	}
	e := wire.OpenAIErrorOf(f)
	if isGenuine(header) && f.Code.Status() == http.StatusBadRequest && f.Code != turn.ContextFull {
		// With any other code Codex shows raw JSON, and in a stream it retries.
		e.Code, e.OwnCode = "invalid_prompt", f.Code
	}
	return e
}
