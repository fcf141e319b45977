package engine

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"gateway/engine/control"
	"gateway/engine/live"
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
	stuck        control.NoticeCode = "stuck"
	allowanceLow control.NoticeCode = "allowance_low"
	notServing   control.NoticeCode = "not_serving"
)

// A board holds the recent notices, newest first.
type board struct {
	changed func()

	mu      sync.Mutex // guards both
	notices []control.Notice
	seq     int
}

func (b *board) post(n control.Notice) {
	defer b.changed()
	b.mu.Lock()
	defer b.mu.Unlock()
	n.At, n.Count = time.Now(), 1
	i := slices.IndexFunc(b.notices, func(old control.Notice) bool {
		// Trouble with the account is the same trouble in every project.
		sameProject := old.Project == n.Project || n.Notify && n.Code != stuck
		signedInSince := old.Resolved && old.Code == control.NoticeCode(turn.SignedOut)
		return old.Code == n.Code && old.Provider == n.Provider && old.Severity == n.Severity && sameProject &&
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

// resolve marks a provider's troubles as past. Turns go on succeeding while a
// model is stuck or the allowance is low, so those two stay.
func (b *board) resolve(provider string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for i, n := range b.notices {
		if n.Provider == provider && !n.Resolved && n.Code != stuck && n.Code != allowanceLow {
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

// Titles for menu rows.
var (
	refusalTitles = map[turn.Reason]string{
		turn.PrefixDiverged:     "An edited conversation was refused",
		turn.UnexpectedTail:     "A message in mid-turn was refused",
		turn.FingerprintChanged: "A change of model or tools was refused",
		turn.Concurrent:         "A conversation was already busy",
		turn.SessionMissing:     "A conversation had no session",
		turn.Capacity:           "Refused: every session is in use",
		turn.StoreUnavailable:   "The ended records cannot be used",
		turn.StoreFull:          "The ended records are full",
		turn.ForcedChoice:       "A forced tool choice was refused",
	}
	failureTitles = map[turn.Code]string{
		turn.Refused:        "An ended conversation was refused",
		turn.SignedOut:      "Sign in to Grok",
		turn.RateLimited:    "Grok is limiting requests",
		turn.AllowanceSpent: "The Grok allowance is spent",
		turn.ContextFull:    "A conversation's context is full",
		turn.CLIFailed:      "The Grok CLI could not start",
		turn.Rejected:       "xAI rejected a request",
		turn.PaidCredit:     "Stopped before spending paid credit",
		turn.NoProgress:     "A turn was going nowhere",
		turn.Temporary:      "Grok could not answer",
	}
)

func failureNotice(provider, project string, f *turn.Failure) control.Notice {
	n := control.Notice{
		Provider: provider, Project: project, Severity: control.Warning,
		Code:  cmp.Or(control.NoticeCode(f.Reason), control.NoticeCode(f.Code)),
		Title: cmp.Or(refusalTitles[f.Reason], failureTitles[f.Code], "A request failed"), Detail: f.Message,
		Notify: f.Reason == turn.Capacity || f.Code == turn.SignedOut || f.Code == turn.AllowanceSpent || f.Code == turn.PaidCredit,
	}
	if f.Code == turn.SignedOut || f.Code == turn.CLIFailed || f.Reason == turn.StoreUnavailable || f.Reason == turn.StoreFull {
		n.Severity = control.Fault
	}
	return n
}

var endings = map[turn.Reason]string{
	turn.Parked:          "An idle session was closed",
	turn.ToolWaitExpired: "A session waited too long for a tool",
	turn.Interrupted:     "A session was interrupted",
	turn.SessionDead:     "A session's Grok process stopped",
}

func endingNotice(provider string, view live.View, reason turn.Reason) control.Notice {
	n := control.Notice{
		Provider: provider, Project: view.Project, Severity: control.Info, Code: control.NoticeCode(reason),
		Title: cmp.Or(endings[reason], "A session was closed"), Detail: "Its conversation cannot continue.",
	}
	if view.Resumable {
		n.Detail = "Its conversation resumes with the next message."
	}
	return n
}
