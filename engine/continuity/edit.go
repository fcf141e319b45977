package continuity

import (
	"slices"

	"gateway/engine/turn"
)

// optional says which marks the caller's history may lack without having been
// edited.
func (p *planner) optional() func(int) bool {
	marks := p.State.Marks
	lastReply := len(marks)
	for lastReply > 0 && marks[lastReply-1].Kind.FromModel() {
		lastReply--
	}
	return func(i int) bool {
		switch m := marks[i]; {
		case m.Kind == turn.Reasoning || m.Loose || m.Prompt == owed || m.Prompt == neverTold:
			return true
		case m.Kind == turn.Assistant && i < lastReply && p.mayRewrite() && opensStep(marks, i): // the step's calls vouch for it
			return true
		case p.Rules == forking && m.Kind != turn.User:
			return true
		case i >= lastReply: // it may have been cut off on its way
			return p.Rules != Strict || p.State.Phase == Unfinished
		default:
			return m.Aside
		}
	}
}

// firstEdit finds the latest point that holds nothing which the caller has since
// taken back.
func (p *planner) firstEdit() (keep point, edited bool) {
	optional, offset := p.optional(), len(p.State.Marks)-len(p.missing)
	keep = p.limit
	replaced := p.replacesOurs()
	for i, m := range p.missing {
		// A request for a summary stays only if it shares a prompt with real work.
		ownPrompt := m.Aside && m.Prompt > max(p.lastMatched().Prompt, owed)
		// A fork of the user's does not take in what its parent did afterwards.
		later := p.Rules == forking && p.req.Role == turn.Chat && m.Prompt >= 0 && m.Kind != turn.Reasoning && !m.Loose
		if !optional(offset+i) || later || ownPrompt || p.tookBackContext(i) || replaced && m.Prompt >= 0 {
			keep, edited = keep.earlier(p.State.before(m)), true
		}
	}
	return keep, edited
}

// tookBackContext reports whether missing[i] is context that has gone together with the reply to it.
// It may have been what the message was about.
func (p *planner) tookBackContext(i int) bool {
	m := p.missing[i]
	return m.Loose && m.Kind == turn.User && m.Prompt >= 0 && !p.req.Traits.Known && p.mayRewrite() && p.lastMatched().Kind != turn.Output &&
		slices.ContainsFunc(p.missing[i:], func(later Mark) bool { return later.Kind.FromModel() }) && hasNews(p.tail)
}

// notePartial finds what the caller kept of a reply that was cut off, which is no
// other model's work.
func (p *planner) notePartial() {
	i := slices.IndexFunc(p.tail, func(it turn.Item) bool { return it.Kind != turn.Reasoning })
	if i < 0 || p.tail[i].Kind != turn.Assistant || p.tail[i].Tokens() > smallRepeat || p.lastMatched().Kind == 0 {
		return
	}
	if p.State.Phase == Unfinished || i+1 < len(p.tail) && p.tail[i+1].Cue == turn.Abort {
		p.tail[i].Cue = turn.Partial
	}
}

// replacesOurs reports whether the caller has put another reply in place of the
// model's last.
func (p *planner) replacesOurs() bool {
	i := slices.IndexFunc(p.tail, func(it turn.Item) bool { return it.Kind != turn.Reasoning && it.Kind != turn.Output })
	lacksReply := slices.ContainsFunc(p.missing, func(m Mark) bool { return m.Kind == turn.Assistant || m.Kind == turn.Call })
	return lacksReply && i >= 0 && p.tail[i].Kind.FromModel() && p.tail[i].Cue != turn.Partial
}

// rewind drops what the user edited away.
func (p *planner) rewind(keep point) (*Plan, error) {
	switch {
	case p.Rules == Strict:
		return nil, cannotFollow{turn.ErrDiverged}
	case !hasNews(p.tail) && !p.lastMatched().Kind.IsMessage():
		return nil, turn.ErrOldStep // most likely a request that came late, which must not undo what followed
	case keep.prompts == 0 && lastForeign(p.tail) >= 0:
		return nil, cannotFollow{turn.ErrDiverged} // nothing of the session is of use
	default:
		return p.plan(Prompt, keep)
	}
}
