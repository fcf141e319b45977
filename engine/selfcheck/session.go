package selfcheck

import (
	"cmp"
	"context"

	"gateway/engine/grok"
	"gateway/engine/grok/toolhost"
	"gateway/engine/turn"
)

const (
	model = "grok-4.7"
	// effort is not the model's default, so that a CLI which drops it is seen to.
	effort   = "low"
	toolName = "echo"
)

// A session is one process of the CLI, with one tool.
type session struct {
	*grok.Agent
	trial *trial
}

// open takes a spec that says only which session to reopen, if any.
func (t *trial) open(w *grok.Workspace, spec grok.Spec) (*session, error) {
	spec.Model, spec.System, spec.Catalog = model, instructions, toolhost.NewCatalog([]turn.Tool{{Name: toolName}})
	ctx, cancel := context.WithTimeout(t.ctx, stepWait)
	defer cancel()
	agent, err := w.Open(ctx, spec)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	return &session{agent, t}, nil
}

// leave closes a session that is to be reopened.
func (s *session) leave() {
	_ = s.Flush(s.trial.ctx) // or else resuming finds out what is there
	s.Close()
}

// An outcome is how a prompt ended.
type outcome struct {
	text     string
	inputs   []string // of the tool
	searched []string // each query, and its sources
	stop     turn.Stop
}

// prompt sends a message and follows it to its end. The tool gives a fixed result.
func (s *session) prompt(message, result string) (out outcome, err error) {
	if err := s.Prompt([]turn.Part{{Text: message}}, ""); err != nil {
		return out, err
	}
	ctx, cancel := context.WithTimeout(s.trial.ctx, stepWait)
	defer cancel()
	for {
		select {
		case call := <-s.Host.Calls():
			out.inputs = append(out.inputs, string(call.Input))
			call.Answer([]turn.Part{{Text: result}})
		case event, open := <-s.Events():
			if !open {
				return out, s.Err()
			}
			if ended, err := s.take(event, &out); ended {
				return out, err
			}
		case <-ctx.Done():
			return out, ctx.Err()
		}
	}
}

func (s *session) take(event grok.Event, out *outcome) (ended bool, err error) {
	switch e := event.(type) {
	case grok.Text:
		out.text += e.Text
	case grok.SearchEnded:
		out.searched = append(append(out.searched, e.Query), e.Sources...)
	case *grok.Permission:
		answer := grok.Reject
		if e.Alias == toolName {
			answer = grok.Allow
		}
		s.Answer(e, answer)
	case grok.PromptEnd:
		if out.stop = e.Stop; e.Failure != nil {
			return true, e.Failure
		}
		return true, nil
	}
	return false, nil
}
