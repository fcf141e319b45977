// Package live keeps one Grok CLI process for each conversation, so that a
// history is seeded once however long the conversation runs. The Registry
// admits conversations, and one goroutine owns each session's state.
package live

import (
	"context"
	"errors"
	"sync"
	"time"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/records/ended"
	"gateway/engine/records/ledger"
	"gateway/engine/records/telemetry"
	"gateway/engine/turn"
)

// Options are what a Registry works with. All are required.
type Options struct {
	Provider  string
	Home      grok.Home
	Store     *ended.Store
	Telemetry *telemetry.Log
	Ledger    *ledger.Ledger
	// Changed is called when a session's View changes, and Ended when a
	// conversation loses its session. Neither may block.
	Changed func()
	Ended   func(View, turn.Reason)
}

// Settings are the limits that a Registry keeps to.
type Settings struct {
	// Rules apply to conversations that start from now on.
	Rules continuity.Rules
	Max   int
	// Park closes an idle session, and ToolWait one that awaits tool results.
	Park, ToolWait time.Duration
	// Silence closes a session whose CLI does nothing at all while it thinks.
	Silence time.Duration
	// Abandoned is the wait for a tool after which a resumable session may be
	// parked for a newcomer, as an idle one may.
	Abandoned time.Duration
}

// A Registry holds one provider's sessions.
type Registry struct {
	Options
	shelf shelf
	// admitting lets one newcomer in at a time, so that a free slot is still
	// free once the store has been asked.
	admitting chan struct{}

	mu       sync.Mutex // guards the fields below, and each session's view
	cli      grok.CLI
	settings Settings
	sessions map[ended.Key]*session
	closed   bool
}

// NewRegistry returns a registry with no sessions. Configure it before use.
func NewRegistry(options Options) *Registry {
	return &Registry{
		Options: options, shelf: shelf{home: options.Home},
		admitting: make(chan struct{}, 1), sessions: map[ended.Key]*session{},
	}
}

// Configure applies settings. Sessions that exist keep their mode and their slot.
func (r *Registry) Configure(cli grok.CLI, settings Settings) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cli, r.settings = cli, settings
	for _, s := range r.sessions {
		select {
		case s.reconfigured <- struct{}{}:
		default:
		}
	}
}

func (r *Registry) configuration() (grok.CLI, Settings) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.cli, r.settings
}

// A job is one request on its way through a session.
type job struct {
	ctx   context.Context
	req   *turn.Request
	model turn.Model
	reply *turn.Reply
	// done receives nil once the reply is finished, or else the failure.
	done chan error

	usage      *turn.Usage // of its last model call
	modelCalls int
	spoke      bool // it interjected the user's words
	sheds      int  // times that its compaction was tried with less
}

// Holds reports whether a conversation has a session here, and whether it is
// one that can be resumed.
func (r *Registry) Holds(conversation string) (running, resumable bool) {
	key := r.Store.Key(conversation)
	if s := r.find(key); s != nil {
		return true, s.resumable()
	}
	return false, r.shelf.has(idOf(key))
}

// Respond answers a request in its conversation's session, and returns once
// req is no longer needed. It finishes the reply unless it returns a failure.
func (r *Registry) Respond(ctx context.Context, req *turn.Request, model turn.Model, reply *turn.Reply) error {
	j := &job{ctx: ctx, req: req, model: model, reply: reply, done: make(chan error, 1)}
	key := r.Store.Key(req.Conversation)
	err := errGone
	for errors.Is(err, errGone) {
		if s := r.find(key); s != nil {
			err = s.submit(j)
		} else {
			err = r.admit(key, j)
		}
	}
	if err == nil {
		err = <-j.done
	}
	if f, ok := errors.AsType[*turn.Failure](err); ok && f.Code == turn.Refused && j.reply.Empty() && ctx.Err() == nil {
		r.record(telemetry.Event{Outcome: telemetry.Refused, Reason: f.Reason})
	}
	return err
}

// errGone means that the set of sessions changed, and the caller must look again.
var errGone = errors.New("the session has gone")

func (r *Registry) find(key ended.Key) *session {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sessions[key]
}

func (r *Registry) remove(s *session) {
	r.mu.Lock()
	delete(r.sessions, s.key)
	r.mu.Unlock()
	r.Changed()
}

func (r *Registry) record(e telemetry.Event) {
	r.mu.Lock()
	e.Name, e.Provider, e.Live = telemetry.Session, r.Provider, len(r.sessions)
	r.mu.Unlock()
	r.Telemetry.Record(e)
}
