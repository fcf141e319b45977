package engine

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"gateway/engine/continuity"
	"gateway/engine/control"
	"gateway/engine/session"
	"gateway/engine/turn"
)

const (
	maxNotices = 20
	// repeatWindow is how long the same trouble counts as one notice, and so
	// makes one notification.
	repeatWindow = 30 * time.Minute
)

// The troubles that are not a request's failure.
const (
	stuck         control.NoticeCode = "stuck"
	runningLong   control.NoticeCode = "running_long"
	allowanceLow  control.NoticeCode = "allowance_low"
	allowanceGone                    = control.NoticeCode(turn.AllowanceSpent)
	carried       control.NoticeCode = "carried_over"
	notServing    control.NoticeCode = "not_serving"
)

// A board holds the recent notices, newest first.
type board struct {
	changed func()
	posted  func(control.Notice)

	mu      sync.Mutex // guards both
	notices []control.Notice
	seq     int
}

func (b *board) post(n control.Notice) {
	defer b.changed()
	b.posted(n)
	b.mu.Lock()
	defer b.mu.Unlock()
	n.At, n.Count = time.Now(), 1
	i := slices.IndexFunc(b.notices, func(old control.Notice) bool {
		// Trouble with the account is the same trouble in every project.
		sameSubject := old.Conversation == n.Conversation && (old.Project == n.Project || n.Notify)
		signedInSince := old.Resolved && old.Code == control.NoticeCode(turn.SignedOut)
		return old.Code == n.Code && old.Cause == n.Cause && old.Remedy == n.Remedy && old.Provider == n.Provider && old.Severity == n.Severity && sameSubject &&
			n.At.Sub(old.At) < repeatWindow && !signedInSince
	})
	if i >= 0 {
		n.Seq, n.Count = b.notices[i].Seq, b.notices[i].Count+1
		b.notices = slices.Delete(b.notices, i, i+1)
	} else {
		b.seq++
		n.Seq = b.seq
	}
	b.notices = slices.Insert(b.notices[:min(len(b.notices), maxNotices-1)], 0, n)
}

// resolve marks some of a provider's troubles as past.
func (b *board) resolve(provider string, passed func(control.Notice) bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for i, n := range b.notices {
		if n.Provider == provider && !n.Resolved && passed(n) {
			b.notices[i].Resolved = true
			b.changed()
		}
	}
}

func (b *board) list() []control.Notice {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.notices)
}

// troublePassed follows any success, which says nothing of a conversation's own trouble.
// Turns go on succeeding while the allowance is low or the CLI has a flaw, so those stay too.
func (p *provider) troublePassed() {
	p.notices.resolve(p.id, func(n control.Notice) bool {
		return n.Conversation == "" && n.Code != allowanceLow && n.Cause != turn.ErrCLIFlawed.Cause
	})
}

// wentOn follows a request that succeeded. A turn that is stuck or runs long goes on
// succeeding, so those warnings stay meanwhile.
func (p *provider) wentOn(req *turn.Request) {
	p.troublePassed()
	if req.Purpose == turn.Ordinary && req.Conversation != "" {
		id, long := p.sessions.ID(req.Conversation), p.sessions.Holds(req.Conversation).Long
		p.notices.resolve(p.id, func(n control.Notice) bool {
			return n.Conversation == id && n.Code != stuck && (n.Code != runningLong || !long)
		})
	}
}

// dropNotices takes back the warnings about a conversation that the user has dealt with.
func (p *provider) dropNotices(id string) {
	p.notices.resolve(p.id, func(n control.Notice) bool { return n.Conversation != "" && (id == "" || n.Conversation == id) })
}

func (p *provider) requestFailed(req *turn.Request, f *turn.Failure) {
	n, hold := noticeOf(f, p.id, req.Project()), p.sessions.Holds(req.Conversation)
	// A name that we gave is never used again unless something was kept under it.
	if lasting := req.Nameless == "" || hold.Resumable; req.Conversation != "" && lasting && !f.Shared() {
		n.Conversation = p.sessions.ID(req.Conversation)
	}
	p.notices.post(n)
}

func (p *provider) runningLong(view session.View, calls int) {
	next := "No step limit is set."
	if _, _, limits := p.settings(); limits.StepsPerMessage > 0 {
		next = fmt.Sprintf("The step limit is %d.", limits.StepsPerMessage)
	}
	p.notices.post(control.Notice{
		Provider: p.id, Project: view.Project, Conversation: view.ID, Severity: control.Warning, Code: runningLong, Notify: true,
		Title:  "A conversation is running long",
		Detail: fmt.Sprintf("It has made %d model calls since your last message. %s End its session if that is not what you want.", calls, next),
	})
}

func noticeOf(f *turn.Failure, provider, project string) control.Notice {
	return control.Notice{
		Provider: provider, Project: project, Severity: f.Severity, Notify: f.Notify,
		Code: cmp.Or(control.NoticeCode(f.Reason), control.NoticeCode(f.Code)), Cause: f.Cause, Upstream: f.Upstream,
		Title: f.Title, Detail: f.Sentence, Remedy: f.Remedy,
	}
}

func (p *provider) sessionEnded(view session.View, why *turn.Failure) {
	n := noticeOf(why, p.id, view.Project)
	n.Severity, n.Detail, n.Remedy = control.Info, "Its conversation has ended.", control.Remedy{}
	if view.Resumable {
		n.Detail = "Its conversation goes on with the next message."
	}
	p.notices.post(n)
}

func (p *provider) carriedOver(view session.View, carry continuity.Carry) {
	n := control.Notice{
		Provider: p.id, Project: view.Project, Severity: control.Info, Code: carried, Title: "A conversation was carried over",
		Detail: "Grok was sent about " + control.Abbreviate(int64(carry.Tokens)) + " tokens of its history.",
	}
	if carry.Trimmed {
		n.Notify, n.Detail = true, n.Detail+" The oldest parts did not fit, and were left out."
	}
	p.notices.post(n)
}
