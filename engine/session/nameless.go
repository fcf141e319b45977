package session

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strings"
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

var taggedCall = regexp.MustCompile(`^call_s([A-Z2-7]{12})_`)

func newName() string { return namePrefix + rand.Text()[:12] }

// taggedCallID stays within the 40 characters that some clients allow.
func taggedCallID(name string) string {
	return "call_s" + strings.TrimPrefix(name, namePrefix) + "_" + rand.Text()[:20]
}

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
func (r *Registry) Identify(req *turn.Request, reply *turn.Reply) (release func(), err error) {
	found, forkFrom, err := r.matches(req)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(found, func(name string) bool { return r.claims.take(name, reply) }); i >= 0 {
		req.Conversation = found[i]
	} else {
		req.Conversation, req.Parent = newName(), cmp.Or(append(found, forkFrom)...)
		r.claims.take(req.Conversation, reply)
	}
	req.Nameless = cmp.Or(req.Nameless, req.Conversation)
	return func() { r.claims.replies.CompareAndDelete(req.Conversation, reply) }, nil
}

// matches returns the conversations that a request goes on from, or else one that it
// has some past in common with.
func (r *Registry) matches(req *turn.Request) (found []string, forkFrom string, err error) {
	key, tagged := continuity.ReplyKey(req.After), ""
	if req.After == "" {
		var latest bool
		if tagged, latest = taggedIn(req.History); latest {
			return []string{tagged}, "", nil
		}
		if key, err = continuity.HistoryKey(req); err != nil || key == (continuity.Digest{}) {
			return nil, "", err
		}
	}
	req.Nameless = fmt.Sprintf("%x", key)
	tools, alike := continuity.ToolsKey(req), 0
	for _, about := range r.nameless() {
		switch latest := slices.Contains(about.Keys.Latest, key); {
		case latest && about.Keys.Tools == tools:
			found, alike = slices.Insert(found, alike, about.Name), alike+1
		case latest:
			found = append(found, about.Name)
		case slices.Contains(about.Keys.Earlier, key):
			forkFrom = cmp.Or(forkFrom, about.Name)
		}
	}
	if len(found) == 0 && tagged != "" { // an edit, or a reply that was cut off
		found = []string{tagged}
	}
	return found, forkFrom, nil
}

// taggedIn finds the name in a history's last call, and reports whether that call is
// the model's last word.
func taggedIn(history turn.History) (name string, latest bool) {
	latest = true
	for i := len(history) - 1; i >= 0; i-- {
		it, _ := history[i].Get() // the planner reports any error
		if it.Kind == turn.Call {
			if match := taggedCall.FindStringSubmatch(it.CallID); match != nil {
				return namePrefix + match[1], latest
			}
			break
		}
		latest = latest && it.Kind != turn.Assistant
	}
	return "", false
}

// nameless lists the conversations that we named, the most recently used first.
func (r *Registry) nameless() (all []resume.About) {
	for _, v := range slices.Backward(r.Views()) {
		all = append(all, v.About)
	}
	for _, e := range r.Saved() {
		all = append(all, e.About)
	}
	return slices.DeleteFunc(all, func(about resume.About) bool { return about.Name == "" })
}

// olderNameless lists the saved ones that are not among the latest.
func (r *Registry) olderNameless() map[string]bool {
	older, places := map[string]bool{}, map[bool]int{true: latestPassing, false: latestLonger}
	for _, e := range r.shelf.List(among(r.Views())) {
		if e.Name == "" {
			continue
		}
		places[e.Passing]--
		older[e.ID] = places[e.Passing] < 0
	}
	return older
}

// nameReply notes what the conversation can be found by, now that a reply is finished.
func (c *conversation) nameReply(id string) {
	state, about := &c.saved.State, &c.saved.About
	if id != "" {
		state.Named(id)
	}
	if about.Name != "" {
		about.Keys, about.Passing = state.Keys(), state.Prompts == 1 && len(state.Steps) == 0
	}
}
