package session

import (
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"gateway/engine/continuity"
	"gateway/engine/turn"
)

// An Offer is a history that waits for the user's consent to be carried over.
type Offer struct {
	ID, Project, Title string
	Tokens             int
	At                 time.Time
}

const (
	maxOffers = 64
	// offerLife is how long an offer stays on show, and the user's consent stays good.
	offerLife = 12 * time.Hour
)

// offers keeps them by the conversation's id, and so it does grants, which are the
// times at which the user gave their consent.
type offers struct {
	open   *lru.Cache[string, Offer]
	grants *lru.Cache[string, time.Time]
	// origins has, for a conversation with another provider, the one of ours that it came from.
	origins *lru.Cache[string, string]
}

func newOffers() offers {
	return offers{recent[string, Offer](), recent[string, time.Time](), recent[string, string]()}
}

func fresh(at time.Time) bool { return time.Since(at.Round(0)) < offerLife }

func (o offers) granted(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		at, ok := o.grants.Peek(key)
		return ok && fresh(at)
	})
}

// Offers lists the histories that wait for the user's consent, newest first.
func (r *Registry) Offers() []Offer {
	list := slices.DeleteFunc(r.offers.open.Values(), func(o Offer) bool { return !fresh(o.At) })
	slices.Reverse(list)
	return list
}

// CarryOver gives the user's consent for the offer with an id, if there is one. It is
// good for that conversation's next request.
func (r *Registry) CarryOver(id string) (offer Offer, ok bool) {
	if offer, ok = r.offers.open.Peek(id); ok {
		r.offers.open.Remove(id)
		r.offers.grants.Add(id, time.Now())
		r.Changed()
	}
	return offer, ok
}

// CarryOverFork gives the user's consent for the next fork of a conversation.
func (r *Registry) CarryOverFork(parent string) { r.offers.grants.Add(r.forkKey(parent), time.Now()) }

func (r *Registry) forkKey(parent string) string { return "fork of " + r.Store.Key(parent).ID() }

// offerID is the conversation's id, unless that would differ the next time.
func (s *session) offerID() string {
	if req := s.job.req; req.Nameless != "" && !s.resumed {
		return s.registry.ID(req.Nameless)
	}
	return s.view.ID
}

// grantKeys are those under which the user's consent for the job may be kept.
func (s *session) grantKeys() []string {
	if req := s.job.req; req.Parent != "" && req.Role == turn.Chat && !s.saved.State.Started() {
		return []string{s.offerID(), s.registry.forkKey(req.Parent)}
	}
	return []string{s.offerID()}
}

// offer puts a refusal on show if the user's consent would lift it.
func (s *session) offer(err error) error {
	f := turn.AsFailure(err, turn.ErrInvalid)
	if f.CarryOverTokens == 0 {
		return err
	}
	id := s.offerID()
	s.registry.offers.open.Add(id, Offer{id, s.view.Project, s.view.Title, f.CarryOverTokens, time.Now()})
	s.registry.Changed()
	return f.Offering(turn.Remedy{Action: f.Remedy.Action, Target: id})
}

// noteCarry follows a plan that is under way. It uses up the user's consent.
func (s *session) noteCarry(plan *continuity.Plan) {
	r := s.registry
	r.offers.open.Remove(s.offerID())
	r.offers.grants.Remove(s.offerID())
	if req := s.job.req; req.Parent != "" && req.Role == turn.Chat && s.tally.prompts == 0 && !s.resumed {
		r.offers.grants.Remove(r.forkKey(req.Parent))
	}
	if plan.Carry != nil && plan.Carry.Tokens > 0 {
		s.book(turn.Spend{CarryOvers: 1})
		r.Carried(s.view, *plan.Carry)
		if s.job.req.Nameless != "" {
			r.noteCarried(s.job.req)
		}
	}
}
