// Package oneshot answers a standalone request with one run of `grok -p`. It
// keeps no history, so it refuses any request that has one, and any repeat.
package oneshot

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/grok/toolhost"
	"gateway/engine/prompt"
	"gateway/engine/records/ledger"
	"gateway/engine/records/telemetry"
	"gateway/engine/turn"
)

const (
	// MaxInstructions bounds the caller's instructions.
	MaxInstructions = 256 << 10
	// maxRunning makes further requests wait their turn.
	maxRunning = 8
)

var errCompaction = turn.ErrSessionMissing.Saying("This conversation cannot be compacted without paying for its whole history again.")

// A Transport runs one provider's one-shot requests.
type Transport struct {
	*Admissions
	provider  string
	telemetry *telemetry.Log
	book      func(ledger.Entry)
	running   chan struct{}
}

// New returns a transport that has admitted nothing.
func New(provider string, log *telemetry.Log, book func(ledger.Entry)) *Transport {
	return &Transport{Admissions: newAdmissions(), provider: provider, telemetry: log, book: book, running: make(chan struct{}, maxRunning)}
}

// Respond finishes the reply unless it returns a failure. Either way the CLI
// and its folder are gone by then.
func (t *Transport) Respond(ctx context.Context, cli grok.CLI, req *turn.Request, model turn.Model, reply *turn.Reply) error {
	s, began := newStream(cli.Home, model.ID, req, reply), time.Now()
	err := t.attempt(ctx, cli, req, model, s)

	event := telemetry.Event{Name: telemetry.OneShot, Provider: t.provider, Outcome: telemetry.Completed, ToolCalls: len(s.calls)}
	if err != nil {
		f := turn.AsFailure(err, turn.ErrCLINoStart)
		event, err = event.Failing(f), f
	}
	t.telemetry.Record(event.Having(s.spend))
	t.book(ledger.Entry{
		Session: fmt.Sprintf("once-%.8s", strings.ToLower(rand.Text())), Model: req.Model,
		Project: req.Project(), Client: req.ClientName(), Message: began.UnixMilli(), Spend: s.spend,
	})
	if err == nil {
		reply.Finish(s.stop, s.usage, s.calls...)
	}
	return err
}

func (t *Transport) attempt(ctx context.Context, cli grok.CLI, req *turn.Request, model turn.Model, s *stream) error {
	system, message, err := compose(req, model, s)
	if err != nil {
		return err
	}
	release, admitted := t.admit(req)
	if !admitted {
		return turn.ErrOneShotOver
	}
	select {
	case t.running <- struct{}{}:
		err = run(ctx, cli, grok.Spec{Model: model.ID, Effort: req.Effort, Sampling: req.Sampling, Search: req.Search.On, System: system}, message, req.Schema, s)
		<-t.running
	case <-ctx.Done():
	}
	cancelled, unfinished := err != nil && ctx.Err() != nil, err == nil && !s.finished
	if cancelled || unfinished {
		err = turn.AsFailure(context.Cause(ctx), turn.ErrTemporary)
	}
	if err != nil && !s.Inferred {
		release()
	}
	return err
}

// compose checks that the request stands alone, and words it.
func compose(req *turn.Request, model turn.Model, s *stream) (system string, message []turn.Part, err error) {
	plan, err := continuity.Decide(continuity.Situation{State: new(continuity.State)}, req)
	switch refused := errors.Is(err, turn.ErrSessionMissing); {
	case refused && req.Purpose == turn.Compaction:
		return "", nil, errCompaction
	case refused && req.Conversation == "":
		return "", nil, turn.ErrNoSessionID
	case err != nil:
		return "", nil, err
	}
	items, err := prompt.Prepare(plan.Items(), req, model, false)
	if err == nil {
		err = grok.CheckSchemas(req, true)
	}
	if err != nil {
		return "", nil, err
	}
	// The planner has decoded both of these.
	instructions, _, _ := continuity.Instructions(req)
	tools, _ := req.Tools.Get()
	if len(instructions) > MaxInstructions {
		return "", nil, turn.ErrTooLarge.Saying("A standalone request's instructions may be %d KiB at most, so shorten them.", MaxInstructions>>10)
	}
	s.catalog = toolhost.NewCatalog(tools)
	items = append(items, prompt.Choice(req, s.catalog)...)
	return prompt.System(instructions, s.catalog), prompt.Message(items), nil
}
