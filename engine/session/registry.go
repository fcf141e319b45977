// Package session keeps a Grok CLI process for each conversation, so that the
// model is given a history once however long the conversation runs. One goroutine
// owns each session, and carries out the plans of package continuity.
package session

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/records/ended"
	"gateway/engine/records/ledger"
	"gateway/engine/records/telemetry"
	"gateway/engine/resume"
	"gateway/engine/savings/budget"
	"gateway/engine/turn"
)

// Options are what a Registry works with. All are required.
type Options struct {
	Provider  string
	Home      grok.Home
	Store     *ended.Store
	Telemetry *telemetry.Log
	Budget    *budget.Budget
	// Book is given all that is spent.
	Book func(ledger.Entry)
	// Changed is called when anything on show changes, Ended when a conversation
	// loses its session, Carried when a history is carried over, and RunningLong when
	// one message has taken many model calls. None may block.
	Changed     func()
	Ended       func(View, *turn.Failure)
	Carried     func(View, continuity.Carry)
	RunningLong func(v View, calls int)
	// ReadAllowance asks for a reading soon, and ClearingRejected tells of that. Neither may block.
	ReadAllowance    func()
	ClearingRejected func()
}

// Settings are the limits that a Registry keeps to.
type Settings struct {
	// Rules apply to conversations that start from now on.
	Rules continuity.Rules
	// Max is the number of slots. A session needs one to have a process.
	Max int
	// Idle closes an idle session, and ToolWait one that awaits tool results.
	Idle, ToolWait time.Duration
	// Silence closes a session whose CLI does nothing at all while it thinks.
	Silence time.Duration

	// The rest apply to resumable conversations only.

	// Sleep is how long an idle session keeps its process.
	Sleep time.Duration
	// Abandoned is the wait for a tool after which a newcomer may take the slot.
	Abandoned time.Duration
	// Queue is how long a request waits for a slot.
	Queue time.Duration
	// CarryOverTokens is how much history may be carried over unasked.
	CarryOverTokens int
	// StepLimit bounds the model calls for one message, unless it is 0.
	StepLimit int
	// PercentLimit bounds the part of the allowance for one message, unless it is 0.
	PercentLimit int
	// Clear has old steps cleared, and Lean has the client compact early.
	Clear, Lean bool
	// Lacks is what the CLI is known to be unable to do.
	Lacks turn.Lack
}

// A Registry holds one provider's sessions.
type Registry struct {
	Options
	shelf  *resume.Shelf
	offers offers
	claims claims
	index  *index
	// retries has the conversation that a nameless request failed in, where no key finds that.
	retries *lru.Cache[continuity.Digest, string]
	// carried is by the words that a nameless history was carried over for.
	carried *lru.Cache[continuity.Digest, progress]
	opened  time.Time
	// stops has the request that was last told of a brake, by its conversation's id.
	stops *lru.Cache[string, *continuity.Stop]
	// askedForks has the forks that were asked to compact before they had any state.
	askedForks *lru.Cache[string, int]
	// resumeFailed keeps sessions from sleeping once the CLI has failed to wake one.
	resumeFailed atomic.Bool
	// clearingRejected stops all clearing once xAI has rejected it.
	clearingRejected atomic.Bool

	mu       sync.Mutex // guards the fields below, and each session's state and view
	cli      grok.CLI
	settings Settings
	sessions map[ended.Key]*session
	queue    []*session    // those that want a slot, in the order in which they get one
	changed  chan struct{} // closed and replaced when any of these changes
	closed   bool
	private  map[string]bool // the ids of the conversations to delete on closing
}

// NewRegistry returns a registry with no sessions. Configure it before use.
func NewRegistry(options Options) *Registry {
	return &Registry{
		Options: options, shelf: resume.Open(options.Home), offers: newOffers(), index: newIndex(), opened: time.Now(),
		stops: recent[string, *continuity.Stop](), askedForks: recent[string, int](),
		retries: recent[continuity.Digest, string](), carried: recent[continuity.Digest, progress](),
		sessions: map[ended.Key]*session{}, changed: make(chan struct{}), private: map[string]bool{},
	}
}

func recent[K comparable, V any]() *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](maxOffers) // the size is valid
	return cache
}

// Configure applies settings. Sessions that exist keep their mode and their slot.
func (r *Registry) Configure(cli grok.CLI, settings Settings) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cli, r.settings = cli, settings
	r.resumeFailed.Store(settings.Lacks&turn.NoResume != 0)
	r.announce()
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

// Lacks is what the CLI is known to be unable to do.
func (r *Registry) Lacks() turn.Lack {
	_, settings := r.configuration()
	return settings.Lacks
}

// announce wakes all who wait on a change. The caller holds mu.
func (r *Registry) announce() {
	close(r.changed)
	r.changed = make(chan struct{})
}

// A job is one request on its way through a session.
type job struct {
	ctx     context.Context
	req     *turn.Request
	model   turn.Model
	reply   *turn.Reply
	arrived time.Time
	// done receives nil once the reply is finished, or else the failure.
	done chan error

	lacks        turn.Lack         // what the CLI has turned out unable to do for it
	carried      continuity.Digest // State.Carried as it was before this job
	settled      int               // how many of its reply's items came from model calls that finished
	usage        *turn.Usage       // of its last model call
	modelCalls   int
	spoke        bool      // it interjected the user's words
	counted      bool      // its message has been noted for the ledger and the budget
	miss         turn.Miss // what would explain a cache miss in its next model call
	edited       bool      // it has edited the transcript, which it tries once
	undone       bool      // it has put back a cleared history that xAI rejected
	resultsPut   bool      // its results went into the transcript
	searches     int       // of the web
	reminders    int       // times that the model was told that a call is required
	summaryTries int       // times that its compaction was tried with less
}

// A Hold is how the registry holds a conversation.
type Hold struct {
	Running   bool // it has a session
	Resumable bool
	MidTurn   bool   // its session awaits tool results
	Model     string // of its session
	Long      bool   // its latest message has taken many model calls
}

// Holds says how a conversation is held, if at all.
func (r *Registry) Holds(conversation string) Hold {
	key := r.Store.Key(conversation)
	r.mu.Lock()
	var hold Hold
	if s := r.sessions[key]; s != nil && s.state != arriving {
		hold = Hold{true, s.view.Resumable, s.state == waitingForTool, s.view.Model, s.calls >= longRun}
	}
	r.mu.Unlock()
	hold.Resumable = hold.Resumable || !hold.Running && r.shelf.Has(key.ID())
	return hold
}

// ID is what people see and type for a conversation.
func (r *Registry) ID(conversation string) string { return short(r.Store.Key(conversation).ID()) }

// Respond answers a request in its conversation's session, and returns once
// req is no longer needed. It finishes the reply unless it returns a failure.
func (r *Registry) Respond(ctx context.Context, req *turn.Request, model turn.Model, reply *turn.Reply) error {
	for arrived := time.Now(); ; {
		j := &job{ctx: ctx, req: req, model: model, reply: reply, arrived: arrived, done: make(chan error, 1)}
		err := r.submit(j)
		if errors.Is(err, turn.ErrConcurrent) {
			r.record(telemetry.Event{Conversation: r.ID(req.Conversation)}.Failing(turn.ErrConcurrent))
		} else if err == nil {
			err = <-j.done
		}
		if errors.Is(err, continuity.ErrAside) {
			setAside(req)
		} else if !errors.Is(err, errGone) {
			return err
		}
	}
}

// errGone means that a session closed before it took a job on, which needs another.
var errGone = errors.New("the session has gone")

// steerWait is how long a resumable request waits for the one before it, which a
// client drops just ahead of sending the next.
const steerWait = 3 * time.Second

// submit hands a job to its conversation's session, or starts one for it.
func (r *Registry) submit(j *job) error {
	key := r.Store.Key(j.req.Conversation)
	var patience <-chan time.Time
	for {
		r.mu.Lock()
		s, changed := r.sessions[key], r.changed
		if s == nil {
			defer r.mu.Unlock()
			return r.start(key, j)
		}
		working, resumable := s.state.working() && s.ctx.Err() == nil, s.view.Resumable
		r.mu.Unlock()
		switch {
		case !working:
			patience = nil
		case !resumable:
			return turn.ErrConcurrent
		case continuity.LooksAside(j.req):
			return continuity.ErrAside
		case patience == nil:
			patience = time.After(steerWait)
		}
		select {
		case s.jobs <- j:
			return nil
		case <-changed:
		case <-patience:
			return turn.ErrConcurrent
		case <-j.ctx.Done():
			return turn.ErrInterrupted
		}
	}
}

// start needs mu.
func (r *Registry) start(key ended.Key, first *job) error {
	if r.closed {
		return turn.ErrQuitting
	}
	s := newSession(r, key)
	r.sessions[key] = s
	go s.run(first)
	return nil
}

func (r *Registry) remove(s *session) {
	r.mu.Lock()
	delete(r.sessions, s.key)
	if s.saved.About.Private {
		r.private[s.id()] = true
	}
	r.announce()
	r.mu.Unlock()
	r.Changed()
}

func (r *Registry) record(e telemetry.Event) {
	r.mu.Lock()
	e.Name, e.Provider = telemetry.Session, r.Provider
	e.Live, _ = r.slots()
	r.mu.Unlock()
	r.Telemetry.Record(e)
}
