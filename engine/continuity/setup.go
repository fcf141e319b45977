package continuity

import (
	"slices"
	"strings"

	"gateway/engine/turn"
)

// Setup is the fingerprint of what a CLI process is started with.
type Setup struct {
	Model        string        `json:"model"`
	Effort       string        `json:"effort"`
	Instructions Digest        `json:"instructions"`
	Tools        Digest        `json:"tools"`
	Sampling     turn.Sampling `json:"sampling,omitzero"`
	Search       bool          `json:"search,omitzero"`
}

// rawSetup is the bytes that a Setup last came as, by their sums.
type rawSetup struct {
	field    Digest   // the request's own instructions field
	messages []uint64 // the developer messages that open the history
	tools    uint64
}

// Instructions returns a request's instructions, which include the developer
// messages that open its history, and how many of those there are.
func Instructions(req *turn.Request) (text string, messages int, err error) {
	var texts []string
	if req.Instructions != "" {
		texts = append(texts, req.Instructions)
	}
	for ; messages < len(req.History); messages++ {
		it, err := req.History[messages].Get()
		if err != nil {
			return "", 0, err
		}
		if it.Kind != turn.Developer {
			break
		}
		if turn.HasAttachment(it.Parts) {
			return "", 0, turn.ErrImage.Saying("Instructions must be text, so move the image into a user message.")
		}
		texts = append(texts, it.Text())
	}
	return strings.Join(texts, "\n\n"), messages, nil
}

// setupOf fingerprints a request, decoding only what differs from last time.
func (s *State) setupOf(req *turn.Request) (Setup, rawSetup, error) {
	setup, raw := s.Setup, s.raw
	setup.Model, setup.Effort, setup.Sampling, setup.Search = req.Model, req.Effort, req.Sampling, req.Search.On
	if !s.sameOpening(req) {
		text, messages, err := Instructions(req)
		if err != nil {
			return setup, raw, err
		}
		setup.Instructions, raw.field, raw.messages = digest(text), digest(req.Instructions), nil
		for i := range messages {
			raw.messages = append(raw.messages, req.History[i].Sum())
		}
	}
	if sum := req.Tools.Sum(); sum == 0 || sum != raw.tools {
		tools, err := req.Tools.Get()
		if err != nil {
			return setup, raw, err
		}
		setup.Tools, raw.tools = digestTools(tools), sum
	}
	return setup, raw, nil
}

// sameOpening reports whether the instructions, and the item that ends them,
// are the bytes that they were.
func (s *State) sameOpening(req *turn.Request) bool {
	n := len(s.raw.messages)
	if len(s.Marks) == 0 || len(req.History) <= n || s.raw.field != digest(req.Instructions) {
		return false
	}
	for i, sum := range append(slices.Clip(s.raw.messages), s.Marks[0].raw) {
		if sum == 0 || sum != req.History[i].Sum() {
			return false
		}
	}
	return true
}

// digestTools ignores their order.
func digestTools(tools []turn.Tool) Digest {
	digests := make([]string, len(tools))
	for i, t := range tools {
		d := digestTool(t)
		digests[i] = string(d[:])
	}
	slices.Sort(digests)
	return digest(digests...)
}

// markTools returns a mark for each tool, reusing the known ones, and the
// tools that had none.
func markTools(tools []turn.Tool, known []Mark, prompt int) (marks []Mark, unknown []turn.ToolName) {
	prompts := make(map[Digest]int, len(known))
	for _, m := range known {
		prompts[m.Digest] = m.Prompt
	}
	for _, t := range tools {
		mark := Mark{Digest: digestTool(t), Prompt: prompt}
		if seenUnder, ok := prompts[mark.Digest]; ok {
			mark.Prompt = seenUnder
		} else {
			unknown = append(unknown, t.ToolName)
		}
		marks = append(marks, mark)
	}
	return marks, unknown
}

// keepStrictSetup ignores the changes that must not cost a strict conversation its session. Agents
// work their output limit out from the room that is left, and search may have been turned on since.
func (p *planner) keepStrictSetup() {
	was := p.State.Setup
	if p.Rules != Strict || !p.State.Started() {
		return
	}
	if p.setup.Sampling != was.Sampling && p.req.FromAgent() {
		p.setup.Sampling = was.Sampling
	}
	p.setup.Search = p.setup.Search && (was.Search || p.req.Search.Required)
}

// setupChanged is the strict refusal of that.
func (p *planner) setupChanged() error {
	if p.setup.Search != p.State.Setup.Search {
		return cannotFollow{turn.ErrSetupChanged.Saying("Web search has been turned on or off for this conversation, by the settings or by its request, and in live mode that cannot change.")}
	}
	return cannotFollow{turn.ErrSetupChanged}
}

// changesAtOnce reports whether the request's setup cannot wait for the end of the turn. A search
// may have loaded a tool, and a script may have handed over to other instructions.
func (p *planner) changesAtOnce() bool {
	was := p.State.Setup
	switch {
	case p.req.Purpose == turn.Compaction:
		return was.Search && p.req.Search.Barred
	case p.setup.Tools != was.Tools && !p.req.Traits.ToolsCanWait, was.Search && !p.setup.Search:
		return true
	default:
		return (p.setup.Instructions != was.Instructions || p.setup.Sampling != was.Sampling) && !p.req.FromAgent()
	}
}

// summarisesInPlace reports whether a compaction can do with the running process. That it offers
// no tools and samples in its own way is not worth the cache.
func (p *planner) summarisesInPlace() bool {
	was, rest := p.State.Setup, p.setup
	rest.Tools, rest.Sampling, rest.Search = was.Tools, was.Sampling, was.Search && !p.req.Search.Barred
	return rest == was
}
