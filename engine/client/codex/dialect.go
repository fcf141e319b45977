// Package codex is the dialect of OpenAI's Codex: what its requests mean beyond what
// the Responses API says, and what it needs in a reply.
package codex

import (
	"cmp"
	"encoding/json/v2"
	"net/http"
	"regexp"
	"slices"

	"gateway/engine/client"
	"gateway/engine/turn"
	"gateway/engine/wire"
)

// Dialect is that of Codex, and of any program that borrows one of its headers.
var Dialect = client.Dialect{
	Name: "Codex", Folder: folder, Title: title, Repair: repair, Run: readRun,
	Detour: turn.Detour{
		Leave:  "To go on with Codex's usual provider, run `gateway handoff --back` in the chat's folder.",
		Return: "To bring a Codex chat back to Grok, run `gateway handoff` in its folder.",
	},
	Matches: func(route string, h http.Header) bool {
		return route == "/v1/responses" && slices.ContainsFunc(ownHeaders, func(name string) bool { return h.Get(name) != "" })
	},
	Interpret: interpret, AdaptFailure: adaptFailure,
}

const metadataHeader = "x-codex-turn-metadata"

var ownHeaders = []string{"thread-id", metadataHeader, "x-codex-parent-thread-id", "x-openai-subagent"}

// isGenuine tells Codex itself from a program that only sends requests as it does.
func isGenuine(header http.Header) bool {
	return header.Get("originator") != "" && header.Get(metadataHeader) != ""
}

func interpret(header http.Header, req *wire.Request) error {
	req.Traits.KeepsHistory, req.Traits.NoForcedSteps, req.Traits.ToolsCanWait, req.Traits.ResendsFailedReply = true, true, true, true
	req.History.Refine(cue)
	req.Tools.Refine(markRare)
	if isGenuine(header) {
		// After the error for a full context, it compacts only a thread of under 13,000 tokens.
		req.Traits.CompactsWhenFull = true
		replaceVendorPrompt(&req.Request)
	} else {
		req.Client.Name, req.Client.Detour = "", turn.Detour{}
	}
	return identify(&req.Request, header)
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

// setUpResumable also checks Codex's own settings, which depend on the mode.
var setUpResumable = turn.NewAction("set_up_codex_resumable", "",
	"Start a new conversation, or go on with this one: run `gateway setup codex --resumable` and send `carry over`.")

// adaptFailure makes Codex show our sentence.
func adaptFailure(f *turn.Failure, request, response http.Header) {
	if f.Remedy.Action == turn.UseResumable {
		f.Remedy.Action = setUpResumable
	}
	if isGenuine(request) {
		f.Hint("/model", "/compact")
	}
	switch {
	case !isGenuine(request):
	case f.Code == turn.AllowanceSpent:
		// Codex drops the message of this one, but shows this header between "You've hit
		// your usage limit." and ", or try again at" the time of the reset.
		response.Set("x-codex-promo-message", "Check your Grok subscription, run `gateway handoff --back` in this folder to go on with your usual provider")
	case f.Code == turn.BadToken:
		f.Sentence = "The gateway's token is missing or wrong. Run `gateway setup codex`."
	case f.Status == http.StatusBadRequest && f.Code != turn.ContextFull:
		// With any other code Codex shows raw JSON, and in a stream it retries.
		f.ClientCode = "invalid_prompt"
	}
}
