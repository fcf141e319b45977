package session

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"time"

	"gateway/engine/continuity"
	"gateway/engine/resume"
	"gateway/engine/turn"
)

// A request with no id belongs to a conversation that we name. It is found again by
// the ids of its calls, which hold that name, or else by its Keys.

// Scripts can leave thousands of these behind. Past the latest few of each kind, they
// are kept for namelessLife and not for the whole retention. A passing one is a single
// exchange, which most scripts never come back to.
const (
	namelessLife  = 24 * time.Hour
	latestPassing = 16
	latestLonger  = 24
)

const namePrefix = "script/"

func newName() string { return namePrefix + rand.Text()[:turn.TagLength] }

// claims hold the reply that each conversation in use is giving.
type claims struct{ replies sync.Map }

// take also succeeds once the holder's reply has ended, because its caller can be back
// before it has let go.
func (c *claims) take(name string, reply *turn.Reply) bool {
	holder, taken := c.replies.LoadOrStore(name, reply)
	return !taken || holder.(*turn.Reply).Ended() && (c.replies.CompareAndSwap(name, holder, reply) || c.take(name, reply))
}

// Identify names the conversation of a request that has no id. One that branches off
// from another, or whose conversation is in use, becomes a fork.
func (r *Registry) Identify(req *turn.Request, reply *turn.Reply) (release func(failed bool), err error) {
	m, err := r.matches(req)
	if err != nil {
		return nil, err
	}
	if failed, ok := r.retries.Peek(m.retry); ok && len(m.at) == 0 && r.claims.take(failed, reply) {
		req.Conversation, req.Parent = failed, cmp.Or(m.past...)
	} else if i := slices.IndexFunc(m.at, func(name string) bool { return r.claims.take(name, reply) }); i >= 0 {
		req.Conversation = m.at[i]
	} else {
		req.Conversation, req.Parent = newName(), cmp.Or(append(m.at, m.past...)...)
		r.claims.take(req.Conversation, reply)
	}
	name := req.Conversation
	req.Nameless = cmp.Or(req.Nameless, name)
	r.retries.Remove(m.retry)
	return func(failed bool) {
		if failed && m.retry != (continuity.Digest{}) {
			r.retries.Add(m.retry, name)
		}
		r.claims.replies.CompareAndDelete(name, reply)
	}, nil
}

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
		return r.lookUp(continuity.ReplyKey(reply), req, nil), nil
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
	m := r.lookUp(trail.Exact, req, nil)
	if !m.found() {
		m = r.lookUp(trail.Gist, req, (*continuity.State).HasContextOf)
	}
	if len(m.at) == 0 && tagged != "" { // a rewrite, an edit, or a reply that was cut off
		m.at = []string{tagged}
	}
	if !m.found() {
		m.at = r.lookUp(trail.Ending, req, (*continuity.State).ShrunkTo).at
	}
	return m
}

// lookUp finds the conversations under a key. A test, unless it is nil, must hold for their states.
func (r *Registry) lookUp(key continuity.Digest, req *turn.Request, test func(*continuity.State, *turn.Request) bool) (m match) {
	fails := func(name string) bool {
		id := r.Store.Key(name).ID()
		if test == nil {
			return !r.shelf.Has(id)
		}
		saved, _ := r.shelf.Load(id)
		return !saved.State.Started() || !test(&saved.State, req)
	}
	m.at, m.past = r.index.find(key, continuity.ToolsKey(req))
	if i := slices.IndexFunc(m.past, func(name string) bool { return !fails(name) }); i >= 0 {
		return match{at: slices.DeleteFunc(m.at, fails), past: m.past[i : i+1]}
	}
	return match{at: slices.DeleteFunc(m.at, fails)}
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

// A progress is how far a turn had come when a history was carried over for it.
type progress struct {
	work int
	at   time.Time
}

// carriedEarlier reports whether a history that we could not follow has been carried over
// at an earlier step of the same turn. A script that runs again starts from the first.
func (r *Registry) carriedEarlier(req *turn.Request) bool {
	const longestStep = 30 * time.Minute
	words, work := continuity.Progress(req)
	last, ok := r.carried.Peek(words)
	return ok && work > last.work && time.Since(last.at) < longestStep
}

func (r *Registry) noteCarried(req *turn.Request) {
	if words, work := continuity.Progress(req); work > 0 {
		r.carried.Add(words, progress{work, time.Now()})
	}
}

// olderNameless lists the saved ones that are not among the latest.
func olderNameless(saved []resume.Entry) map[string]bool {
	older, places := map[string]bool{}, map[bool]int{true: latestPassing, false: latestLonger}
	for _, e := range saved {
		if e.Name == "" {
			continue
		}
		places[e.Passing]--
		older[e.ID] = places[e.Passing] < 0
	}
	return older
}

// nameReply notes what the conversation can be found by, now that a reply of this many items is finished.
func (s *session) nameReply(items int) {
	req, state, about := s.job.req, &s.saved.State, &s.saved.About
	if req.Traits.Known {
		items = 0 // none of these refers to an item
	}
	if req.ReplyID != "" {
		state.Named(req.ReplyID, items)
	}
	if about.Name != "" {
		forced := req.Choice.Required && len(state.Steps) == 1 // a call that may be wanted only for its arguments
		about.Keys, about.Passing = state.Keys(), state.Prompts == 1 && len(state.Steps) == 0 || forced
		s.registry.index.put(about.Name, about.Keys)
		s.show(func(v *View) { v.Passing = about.Passing })
	}
}
