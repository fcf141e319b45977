package continuity

import (
	"encoding/hex"
	"slices"
	"strings"
	"sync"

	"gateway/engine/turn"
)

// Most clients rewrite their history as they go: context comes and goes, and old results are
// blanked. Such a difference is no edit, if the model's later work still follows it.

// gistOf is a digest of what no rewrite changes: a step's id, or a message's own words.
func gistOf(it turn.Item) Digest {
	if gist, _ := splitGist(it); gist != (Digest{}) {
		return gist
	}
	return digestItem(it)
}

// splitGist also returns the blocks that a message holds beside its words. The gist is zero
// where it is the whole item, which may be an image and so is not hashed here.
func splitGist(it turn.Item) (gist Digest, context []string) {
	switch it.Kind {
	case turn.Call, turn.Output:
		return digest("step", string(rune(it.Kind)), it.CallID), nil
	case turn.User, turn.Developer, turn.Assistant:
		words, context := turn.SplitContext(it.Text())
		if words == "" && it.Typed() || turn.HasAttachment(it.Parts) {
			return Digest{}, nil
		}
		it.Parts, it.Lax = []turn.Part{{Text: words}}, true
		return digestItem(it), context
	default:
		return Digest{}, nil
	}
}

// Blocks names some blocks of context. It is a string so that marks can be compared.
type Blocks string

func blocksOf(context ...string) Blocks {
	names := make([]string, len(context))
	for i, block := range context {
		d := digest(block)
		names[i] = hex.EncodeToString(d[:8])
	}
	return Blocks(strings.Join(names, " "))
}

func (b Blocks) names() []string { return strings.Fields(string(b)) }

// markOf stands for an item that the model saw under a prompt.
func markOf(it turn.Item, prompt int) Mark {
	gist, context := splitGist(it)
	mark := Mark{Kind: it.Kind, Digest: digestItem(it), Blocks: blocksOf(context...), Tokens: it.Tokens(), Prompt: prompt, Loose: it.Loose}
	if gist != mark.Digest {
		mark.Gist = gist
	}
	return mark
}

func (m Mark) gist() Digest {
	if m.Gist == (Digest{}) {
		return m.Digest
	}
	return m.Gist
}

// rewrites reports whether a mark can be what a client has made of an older one. It may add
// blocks to the model's words, but whoever changes those has edited the reply.
func (m Mark) rewrites(old Mark) bool {
	keepsBlocks := m.Kind != turn.Assistant || containsAll(m.Blocks.names(), old.Blocks.names())
	return m.Kind == old.Kind && m.gist() == old.gist() && keepsBlocks
}

// A rewriteTest is Mark.rewrites, or a stricter form of it.
type rewriteTest func(m, old Mark) bool

// rewriteTest is nil for a history that may not be rewritten. An agent blanks old results in any
// way that it likes, but a script whose result has not shrunk has put another in its place.
func (p *planner) rewriteTest() rewriteTest {
	if !p.mayRewrite() {
		return nil
	}
	fromAgent := sync.OnceValue(p.req.FromAgent)
	return func(m, old Mark) bool {
		return m.rewrites(old) && (m.Kind != turn.Output || m.Tokens < old.Tokens*3/4 || fromAgent())
	}
}

// findRewritten is like find for an item that differs from its mark, or that the client has
// slipped in. It returns the index of the mark after it, or -1.
func findRewritten(marks []Mark, next int, it turn.Item, optional func(int) bool, rewritten rewriteTest) (int, Mark) {
	mark := markOf(it, 0)
	for i := next; i < len(marks); i++ {
		if old := marks[i]; !mark.Loose && rewritten(mark, old) {
			old.Digest, old.Gist, old.Blocks = mark.Digest, mark.Gist, mark.Blocks
			return i + 1, old
		}
		if !optional(i) {
			break
		}
	}
	first := slices.IndexFunc(marks[next:], Mark.counts)
	if first < 0 {
		return -1, mark
	}
	if following := marks[next+first]; mark.Loose || it.Kind == turn.Assistant && opensStep(marks, next+first) {
		mark.Prompt, mark.Step, mark.Form, mark.Loose = following.Prompt, following.Step, following.Form, true
		return next, mark
	}
	return -1, mark
}

// opensStep reports whether a mark is a call, or the model's words ahead of one.
func opensStep(marks []Mark, i int) bool {
	for i < len(marks) && (marks[i].Kind == turn.Assistant || marks[i].Kind == turn.Reasoning) {
		i++
	}
	return i < len(marks) && marks[i].Kind == turn.Call
}

// knownBlocks are all that the caller's history has had.
func (s *State) knownBlocks() map[string]bool {
	known := map[string]bool{}
	for _, m := range s.Marks {
		for _, name := range m.Blocks.names() {
			known[name] = true
		}
	}
	return known
}

// unseenContext is the blocks in some of the user's messages that the state has never had.
func (s *State) unseenContext(items []turn.Item) (unseen []string) {
	if len(items) == 0 {
		return nil
	}
	known := s.knownBlocks()
	for _, it := range items {
		_, context := splitGist(it)
		for _, block := range context {
			if name := string(blocksOf(block)); it.Kind.IsMessage() && !known[name] {
				unseen, known[name] = append(unseen, block), true
			}
		}
	}
	return unseen
}

// tellContext gives the model what has appeared in messages that it had already seen.
func (p *planner) tellContext(plan *Plan) {
	var held []turn.Item
	for _, i := range p.rewritten {
		if it, _ := p.history[i].Get(); plan.Next.end().holds(plan.Next.Marks[i]) { // aligning has found any error
			held = append(held, it)
		}
	}
	if unseen := p.State.unseenContext(held); len(unseen) > 0 {
		news := turn.Item{Kind: turn.Context, Source: "earlier messages, as they are now", Parts: []turn.Part{{Text: strings.Join(unseen, "\n")}}}
		plan.Tell = append(plan.Tell, Told{news, -1})
	}
}

// mayRewrite reports whether the request's history gets this benefit.
func (p *planner) mayRewrite() bool { return p.Rules != Strict && !p.req.Traits.KeepsHistory }
