package session

import (
	"cmp"
	"crypto/rand"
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
		r.noteBranch(req.Parent)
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

// noteBranch tells a conversation's session that its caller has gone back to an earlier point,
// and so may never answer its calls.
func (r *Registry) noteBranch(parent string) {
	key := r.Store.Key(parent)
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.sessions[key]; s != nil {
		s.branched = true
	}
}

// setAside moves a request into a fork. A nameless one can be found again, in case it goes on.
func setAside(req *turn.Request) {
	if req.Nameless == "" {
		req.AskAside()
	} else {
		req.Parent, req.Conversation = req.Conversation, newName()
	}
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
