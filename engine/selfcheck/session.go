package selfcheck

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"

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

type workspace struct {
	*grok.Workspace
	id string
}

func (t *trial) claim() (workspace, error) {
	var random [16]byte
	rand.Read(random[:])
	id := hex.EncodeToString(random[:])
	w, err := t.cli.Claim(t.ctx, id)
	return workspace{w, id}, err
}

// A session is one process of the CLI, with one tool.
type session struct {
	*grok.Agent
	trial *trial
	host  *toolhost.Host
}

// reopening names a session to resume, and its workspace if a copy is wanted. The
// zero value asks for a new session.
type reopening struct{ session, workspace string }

func (t *trial) open(w workspace, from reopening) (*session, error) {
	host, err := toolhost.Start(toolhost.NewCatalog([]turn.Tool{{Name: toolName}}))
	if err != nil {
		return nil, err
	}
	spec := grok.Spec{Model: model, Host: host, System: instructions, Resume: from.session, CopyFrom: from.workspace}
	if from.session != "" {
		spec.Effort = effort
	}
	ctx, cancel := context.WithTimeout(t.ctx, stepWait)
	defer cancel()
	agent, err := w.Open(ctx, spec)
	if err != nil {
		host.Close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	return &session{agent, t, host}, nil
}

// leave closes a session that is to be reopened.
func (s *session) leave() {
	_ = s.Flush(s.trial.ctx) // or else resuming finds out what is there
	s.close()
}

func (s *session) close() {
	s.Close()
	s.host.Close()
}

// An outcome is how a prompt ended.
type outcome struct {
	text   string
	inputs []string // of the tool
	stop   turn.Stop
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
		case call := <-s.host.Calls():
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
