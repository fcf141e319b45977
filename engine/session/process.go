package session

import (
	"context"
	"errors"
	"time"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/grok/clearing"
	"gateway/engine/turn"
)

// A process is a running CLI with all that lasts only as long as it does.
type process struct {
	*grok.Agent
	prompt *openPrompt // nil between two prompts
	batch  batch
	meter  meter
	// quiet fires when no more calls have come for a while.
	quiet <-chan time.Time
	// cancelled is set when we cancelled the last prompt, whose events may trail its end.
	cancelled bool
	// called is set once a tool call has reached the endpoint.
	called bool
	// corrected are the rare tools whose whole text the model has been given.
	corrected []string
	// sizer follows the transcript, from the latest prompt on.
	sizer *clearing.Sizer
}

// partingWait is how long a CLI gets for its last answers. It needs about 15 ms.
const partingWait = time.Second

// stopProcess ends the CLI, once it has said what it spent.
func (s *session) stopProcess() {
	p := s.process
	if p == nil {
		return
	}
	s.settleCost()
	s.book(p.meter.closePrompt(turn.Spend{}))
	s.process = nil
	s.saved.State.Cooled()
	ctx, cancel := context.WithTimeout(context.Background(), partingWait)
	defer cancel()
	if s.resumable() {
		_ = p.Flush(ctx) // or else resuming finds out what is there
	}
	p.Close()
}

// locate asks the CLI where the next prompt goes, and whether there really is
// anything to take back first.
func (p *process) locate(ctx context.Context, plan *continuity.Plan) (index int, rewind bool, err error) {
	index = plan.Next.Prompts
	switch held, err := p.Prompts(ctx); {
	case errors.Is(err, turn.NoRewind) && !plan.Rewind:
		return index, false, nil
	case err != nil:
		return 0, false, err
	case held < index:
		return 0, false, turn.NoTranscript
	case plan.Realign:
		return index, held > index, nil
	default:
		return held, false, nil
	}
}

// retract takes a prompt that the model never answered back out of the CLI's
// history, so that the caller's retry, or its edit, is the only copy there.
func (p *process) retract(ctx context.Context, prompt *openPrompt) error {
	if prompt.answered {
		return nil
	}
	held, err := p.Prompts(ctx)
	if err != nil || held <= prompt.index {
		return err
	}
	return p.Rewind(ctx, prompt.index)
}
