package provider

import (
	"cmp"
	"fmt"

	"gateway/engine/continuity"
	"gateway/engine/control"
	"gateway/engine/session"
	"gateway/engine/turn"
)

// The troubles that are not a request's failure.
const (
	stuck         control.NoticeCode = "stuck"
	runningLong   control.NoticeCode = "running_long"
	allowanceLow  control.NoticeCode = "allowance_low"
	allowanceGone                    = control.NoticeCode(turn.AllowanceSpent)
	allowanceBack control.NoticeCode = "allowance_back"
	carried       control.NoticeCode = "carried_over"
)

// troublePassed follows any success, which says nothing of a conversation's own trouble.
// Turns go on succeeding while the allowance is low, the CLI has a flaw or clearing is off, so those stay too.
func (p *Provider) troublePassed() {
	p.Notices.Resolve(p.ID, func(n control.Notice) bool {
		return n.Conversation == "" && n.Code != allowanceLow && n.Cause != turn.ErrCLIFlawed.Cause && n.Cause != turn.ErrClearingRejected.Cause
	})
}

// wentOn follows a request that succeeded. A turn that is stuck or runs long goes on
// succeeding, so those warnings stay meanwhile.
func (p *Provider) wentOn(req *turn.Request) {
	p.troublePassed()
	if req.Purpose == turn.Ordinary && req.Conversation != "" {
		id, long := p.Sessions.ID(req.Conversation), p.Sessions.Holds(req.Conversation).Long
		p.Notices.Resolve(p.ID, func(n control.Notice) bool {
			return n.Conversation == id && n.Code != stuck && (n.Code != runningLong || !long)
		})
	}
}

// dropNotices takes back the warnings about a conversation that the user has dealt with.
func (p *Provider) dropNotices(id string) {
	p.Notices.Resolve(p.ID, func(n control.Notice) bool { return n.Conversation != "" && (id == "" || n.Conversation == id) })
}

func (p *Provider) requestFailed(req *turn.Request, f *turn.Failure) {
	n, hold := noticeOf(f, p.ID, req.Project()), p.Sessions.Holds(req.Conversation)
	// A name that we gave is never used again unless something was kept under it.
	if lasting := req.Nameless == "" || hold.Resumable; req.Conversation != "" && lasting && !f.Shared() {
		n.Conversation = p.Sessions.ID(req.Conversation)
	}
	p.Notices.Post(n)
}

func (p *Provider) runningLong(view session.View, calls int) {
	next := "No step limit is set."
	if _, _, limits := p.Settings(); limits.StepsPerMessage > 0 {
		next = fmt.Sprintf("The step limit is %d.", limits.StepsPerMessage)
	}
	p.Notices.Post(control.Notice{
		Provider: p.ID, Project: view.Project, Conversation: view.ID, Severity: turn.Warning, Code: runningLong, Notify: true,
		Title:  "A conversation is running long",
		Detail: fmt.Sprintf("It has made %d model calls since your last message. %s End its session if that is not what you want.", calls, next),
	})
}

func (p *Provider) clearingRejected() { p.Notices.Post(noticeOf(turn.ErrClearingRejected, p.ID, "")) }

func noticeOf(f *turn.Failure, provider, project string) control.Notice {
	return control.Notice{
		Provider: provider, Project: project, Severity: f.Severity, Notify: f.Notify,
		Code: cmp.Or(control.NoticeCode(f.Reason), control.NoticeCode(f.Code)), Cause: f.Cause, Upstream: f.Upstream,
		Title: f.Title, Detail: f.Sentence, Remedy: f.Remedy,
	}
}

func (p *Provider) sessionEnded(view session.View, why *turn.Failure) {
	n := noticeOf(why, p.ID, view.Project)
	n.Severity, n.Detail, n.Remedy = turn.Info, "Its conversation has ended.", turn.Remedy{}
	if view.Resumable {
		n.Detail = "Its conversation goes on with the next message."
	}
	p.Notices.Post(n)
}

func (p *Provider) carriedOver(view session.View, carry continuity.Carry) {
	n := control.Notice{
		Provider: p.ID, Project: view.Project, Severity: turn.Info, Code: carried, Title: "A conversation was carried over",
		Detail: "Grok was sent about " + control.Abbreviate(int64(carry.Tokens)) + " tokens of its history.",
	}
	if carry.Trimmed {
		n.Notify, n.Detail = true, n.Detail+" The oldest parts did not fit, and were left out."
	}
	p.Notices.Post(n)
}
