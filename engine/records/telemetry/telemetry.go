// Package telemetry keeps a small local log of what sessions did. An event has
// room for fixed codes and counts only, and nothing is sent anywhere.
package telemetry

import (
	"bytes"
	"encoding/json/v2"
	"os"
	"path/filepath"
	"sync"
	"time"

	"gateway/engine/plumbing/private"
	"gateway/engine/turn"
)

// FileName is the log's name in the state folder. At MaxBytes it replaces the
// one older log, which has ".1" added.
const (
	FileName = "telemetry.jsonl"
	MaxBytes = 1 << 20
)

// Name says which transport an event is about.
type Name string

// The event names.
const (
	Session Name = "grok_session"
	OneShot Name = "grok_cli"
	// Request is one that failed before it reached either transport.
	Request Name = "request"
)

// Outcome is what happened.
type Outcome string

// The outcomes. Completed is for one-shot calls.
const (
	Spawned     Outcome = "spawned"
	Continued   Outcome = "continued"
	Refused     Outcome = "refused"
	Reaped      Outcome = "reaped"
	Crashed     Outcome = "crashed"
	Closed      Outcome = "closed"
	Interrupted Outcome = "interrupted"
	Completed   Outcome = "completed"
	Failed      Outcome = "failed"
)

// An Event is one line of the log.
type Event struct {
	Time     time.Time `json:"time"`
	Name     Name      `json:"event"`
	Provider string    `json:"provider"`
	// Conversation is the id that people see, which says nothing of the client's own.
	Conversation string      `json:"conversation,omitzero"`
	Outcome      Outcome     `json:"outcome"`
	Reason       turn.Reason `json:"missReason,omitzero"`
	Failure      turn.Code   `json:"failure,omitzero"`
	Cause        turn.Cause  `json:"cause,omitzero"`
	Upstream     int         `json:"upstreamStatus,omitzero"`

	Live      int `json:"liveSessions"`
	ToolCalls int `json:"toolCalls"`
	Allowed   int `json:"permissionsAllowed"`
	Denied    int `json:"permissionsDenied"`

	FreshInput  int64    `json:"freshInputTokens"`
	CachedInput int64    `json:"cachedInputTokens"`
	Output      int64    `json:"outputTokens"`
	CostUSD     *float64 `json:"costUsd,omitzero"`
}

// Failing returns the event with the fixed codes of a failure.
func (e Event) Failing(f *turn.Failure) Event {
	e.Outcome, e.Failure, e.Reason, e.Cause, e.Upstream = Failed, f.Code, f.Reason, f.Cause, f.Upstream
	if f.Code == turn.Refused {
		e.Outcome = Refused
	}
	return e
}

// Having returns the event with the figures of a spend.
func (e Event) Having(spend turn.Spend) Event {
	e.FreshInput, e.CachedInput, e.Output = spend.FreshInput, spend.CachedInput, spend.Output
	if spend.Calls > 0 && spend.PricedCalls >= spend.Calls {
		e.CostUSD = new(float64(spend.CostTicks) / turn.TicksPerUSD)
	}
	return e
}

// A Log appends events to a file. It drops those that it cannot write: a full
// disk must not stop a conversation.
type Log struct {
	path string
	mu   sync.Mutex // guards the file
}

// Open returns the log of a state folder.
func Open(dir string) *Log { return &Log{path: filepath.Join(dir, FileName)} }

// Record adds an event.
func (l *Log) Record(e Event) {
	e.Time = time.Now().UTC().Truncate(time.Millisecond)
	if e.Reason != "" && e.Reason.Refusal().Reason != e.Reason {
		e.Reason = "other"
	}
	line, err := json.Marshal(e)
	if err != nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if info, err := os.Stat(l.path); err == nil && info.Size()+int64(len(line)) >= MaxBytes {
		if os.Rename(l.path, l.path+".1") != nil {
			return
		}
	}
	_ = private.Append(l.path, append(line, '\n'))
}

// Since returns the events from a time on, oldest first.
func (l *Log) Since(from time.Time) (events []Event) {
	for _, path := range []string{l.path + ".1", l.path} {
		data, _ := private.ReadFile(path) // a log that cannot be read has nothing to tell
		for line := range bytes.Lines(data) {
			var e Event
			if json.Unmarshal(line, &e) == nil && !e.Time.Before(from) {
				events = append(events, e)
			}
		}
	}
	return events
}
