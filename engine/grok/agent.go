package grok

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gateway/engine/grok/acp"
	"gateway/engine/grok/toolhost"
	"gateway/engine/records/crash"
	"gateway/engine/turn"
)

// How long the CLI may take to start, and to answer a call that needs no model.
const (
	startWait = 30 * time.Second
	callWait  = 10 * time.Second
)

// errUnsupported reports that this CLI lacks a method.
var errUnsupported = errors.New("this Grok CLI lacks the method")

// lacking names what a missing method leaves the CLI unable to do.
func lacking(lack turn.Lack, err error) error {
	if errors.Is(err, errUnsupported) {
		return lack
	}
	return err
}

// An Agent is one `grok agent` process, holding one session at most.
type Agent struct {
	// Host is the endpoint that has its session's tools.
	Host *toolhost.Host

	workspace *Workspace
	process   *Process
	conn      *acp.Conn
	hello     hello
	session   string
	maySearch bool

	events   chan Event
	closing  chan struct{}
	closeOne sync.Once
	read     chan struct{} // closed when the reader has finished
	err      error         // why it finished; set before events closes

	inferred atomic.Bool
	extended atomic.Bool // it has sent an _x.ai notification
	ready    chan int    // how many of our tools it has loaded

	// The reader owns these.
	lastCall              toolCall
	watch                 toolWatch
	errorType             string
	promptID, cancelledID string // the CLI's, for the latest prompt and the latest that was cancelled
	compacting            bool   // it has begun to, under the open prompt
	naming                bool   // it has just made up the session's title
	advertised            bool   // it has listed its tools
}

// hello is the CLI's answer to initialize.
type hello struct {
	ProtocolVersion int `json:"protocolVersion"`
	Capabilities    struct {
		Session struct {
			Resume jsontext.Value `json:"resume"`
		} `json:"sessionCapabilities"`
	} `json:"agentCapabilities"`
	Meta struct {
		Version string     `json:"agentVersion"`
		Models  modelState `json:"modelState"`
	} `json:"_meta"`
}

// startAgent runs the CLI and greets it.
func (w *Workspace) startAgent(ctx context.Context, spec Spec, mcpURL string) (*Agent, error) {
	profile, err := w.writeProfile(spec, "Follow the instructions of this session.")
	if err != nil {
		return nil, err
	}
	l := spec.launch(mcpURL)
	l.args = slices.Concat([]string{"agent", "--no-leader", "--agent-profile", profile}, l.args, []string{"stdio"})
	process, err := w.start(l)
	if err != nil {
		return nil, err
	}
	a := &Agent{
		workspace: w, process: process, maySearch: spec.Search, conn: acp.NewConn(process),
		events: make(chan Event, 256), closing: make(chan struct{}), read: make(chan struct{}), ready: make(chan int, 1),
	}
	go func() {
		defer close(a.read)
		defer close(a.events)
		defer process.Close()
		defer crash.Recover(func() { a.err = turn.ErrSessionBug })
		a.err = a.conn.Serve(process, a.handle)
	}()
	greeting := struct {
		ProtocolVersion int      `json:"protocolVersion"`
		Capabilities    struct{} `json:"clientCapabilities"`
	}{ProtocolVersion: 1}
	a.hello.ProtocolVersion = greeting.ProtocolVersion
	err = a.conn.Call(ctx, "initialize", greeting, &a.hello)
	if a.hello.ProtocolVersion != greeting.ProtocolVersion {
		err = turn.ErrCLIUnfit.Saying("This Grok CLI speaks another version of ACP.")
	}
	if err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

// Events delivers what the CLI does, in order. It closes when the process is
// gone, and Err then says why.
func (a *Agent) Events() <-chan Event { return a.events }

// Err says how the process ended.
func (a *Agent) Err() *turn.Failure {
	<-a.read
	switch {
	case errors.Is(a.err, errOwnTool):
		return turn.ErrCLIForeignTool
	case errors.Is(a.err, acp.ErrInvalidStream):
		return turn.ErrCLIUnreadable
	default:
		return turn.AsFailure(a.err, turn.ErrCLIExited)
	}
}

// Inferred reports whether anything has hinted that the model ran.
func (a *Agent) Inferred() bool { return a.inferred.Load() }

// Session is the CLI's id for the open session.
func (a *Agent) Session() string { return a.session }

// CanResume reports whether the CLI can reopen a session in a new process.
func (a *Agent) CanResume() bool { return a.hello.Capabilities.Session.Resume != nil }

// Close kills the process and waits for it, and only then drops its held calls.
func (a *Agent) Close() {
	a.closeOne.Do(func() { close(a.closing) })
	a.process.Close()
	<-a.read
	if a.Host != nil {
		a.Host.Close()
	}
}

func (a *Agent) emit(event Event) error {
	select {
	case a.events <- event:
		return nil
	case <-a.closing:
		return acp.ErrClosed
	}
}

// call is for methods that need no model. It maps a missing one to errUnsupported.
func (a *Agent) call(ctx context.Context, method string, params, result any) error {
	ctx, cancel := context.WithTimeout(ctx, callWait)
	defer cancel()
	err := a.conn.Call(ctx, method, params, result)
	if refusal, ok := errors.AsType[*acp.Error](err); ok && refusal.Code == acp.MethodNotFound {
		return errUnsupported
	}
	return err
}

// awaitTools holds the first prompt back until the CLI has our tools. Sent any
// sooner, it would come with a note that tells the model not to use them.
func (a *Agent) awaitTools(ctx context.Context) error {
	// A CLI that does not report readiness shows it only by reading the list.
	listed, patience := a.Host.Listed(), 2*time.Second
	if a.extended.Load() {
		patience = callWait
	}
	timer := time.NewTimer(patience)
	defer timer.Stop()
	for {
		select {
		case count := <-a.ready:
			if count >= 0 && count != len(a.Host.All()) {
				return turn.ErrToolsMissing
			}
			return nil
		case <-listed:
			if !a.extended.Load() {
				return nil
			}
			listed = nil
			timer.Reset(time.Second)
		case <-timer.C:
			if listed != nil && a.extended.Load() {
				return turn.ErrToolsMissing
			}
			return nil
		case <-a.read:
			return a.err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
