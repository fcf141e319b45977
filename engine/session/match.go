package session

import (
	"fmt"
	"slices"

	"gateway/engine/continuity"
	"gateway/engine/turn"
)

// A match is the conversations that a request goes on from, and those that have gone past it.
type match struct {
	at, past []string
	// retry is the request's key in Registry.retries, if it needs one.
	retry continuity.Digest
}

func (m match) found() bool { return len(m.at)+len(m.past) > 0 }

// matches goes from the surest sign to the weakest.
func (r *Registry) matches(req *turn.Request) (m match, err error) {
	tagged, latest := taggedIn(req.History)
	if reply := namedReply(req); reply != "" && (!latest || req.After != "") {
		req.Nameless = fmt.Sprintf("%x", continuity.ReplyKey(reply))
		return r.lookUp(continuity.ReplyKey(reply), req), nil
	}
	if latest {
		return match{at: []string{tagged}}, nil
	}
	trail, err := continuity.TrailOf(req)
	if err == nil && req.History.AfterModel() > 0 {
		req.Nameless, m = fmt.Sprintf("%x", trail.Gist), r.matchTrail(trail, tagged, req)
	}
	if len(m.at) == 0 {
		m.retry = continuity.RetryKey(req, trail)
	}
	return m, err
}

func (r *Registry) matchTrail(trail continuity.Trail, tagged string, req *turn.Request) match {
	m := r.lookUp(trail.Exact, req)
	if !m.found() {
		m = r.sameContext(r.lookUp(trail.Gist, req), req)
	}
	if !m.found() && tagged != "" { // a rewrite, an older edit, or a reply that was cut off
		m.at = []string{tagged}
	}
	if !m.found() {
		m = r.shrunkFrom(r.lookUp(trail.Ending, req), req)
	}
	return m
}

func (r *Registry) lookUp(key continuity.Digest, req *turn.Request) (m match) {
	m.at, m.past = r.index.find(key, continuity.ToolsKey(req))
	return m.without(func(name string) bool { return !r.shelf.Has(r.Store.Key(name).ID()) })
}

func (m match) without(unfit func(name string) bool) match {
	return match{at: slices.DeleteFunc(m.at, unfit), past: slices.DeleteFunc(m.past, unfit)}
}

// sameContext keeps those whose context is the request's. Failing that, an agent may have
// dropped some, but only where it is clear whose that was.
func (r *Registry) sameContext(m match, req *turn.Request) match {
	dropped, kinds := map[string]continuity.Blocks{}, map[continuity.Blocks]bool{}
	m = m.without(func(name string) bool {
		saved, _ := r.shelf.Load(r.Store.Key(name).ID()) // one that cannot be read fits nothing
		beyond, fits := saved.State.ContextBeyond(req)
		sameAgent := saved.About.Project != "" && saved.About.Project == req.Project()
		if !saved.State.Started() || !fits || beyond != "" && !sameAgent {
			return true
		}
		dropped[name], kinds[beyond] = beyond, true
		return false
	})
	return m.without(func(name string) bool { return len(kinds) > 1 && dropped[name] != "" })
}

// shrunkFrom finds one that a history is what is left of. The request may be no more than a
// question about its last exchange, so it gets a fork wherever it would cost that its session.
func (r *Registry) shrunkFrom(m match, req *turn.Request) match {
	for _, name := range slices.Concat(m.at, m.past) {
		saved, _ := r.shelf.Load(r.Store.Key(name).ID()) // as above
		if shrunk, inPlace := saved.State.ShrunkTo(req); inPlace && slices.Contains(m.at, name) {
			return match{at: []string{name}}
		} else if shrunk {
			return match{past: []string{name}}
		}
	}
	return match{}
}

// namedReply is the id of the last reply, if the request gives that in place of its words.
func namedReply(req *turn.Request) string {
	if end := req.History.AfterModel(); req.After == "" && end > 0 {
		if it, _ := req.History[end-1].Get(); it.Ref != "" { // the planner reports any error
			return turn.ReplyOf(it.Ref)
		}
	}
	return req.After
}

// taggedIn finds the name in a history's last call, and reports whether that call is
// the model's last word.
func taggedIn(history turn.History) (name string, latest bool) {
	latest = true
	for i := range slices.Backward(history) {
		it, _ := history[i].Get() // the planner reports any error
		if it.Kind == turn.Call {
			if tag := turn.TagOf(it.CallID); tag != "" {
				return namePrefix + tag, latest
			}
			break
		}
		latest = latest && it.Kind != turn.Assistant
	}
	return "", false
}
