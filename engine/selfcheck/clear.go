package selfcheck

import (
	"context"
	"strings"

	"gateway/engine/grok"
	"gateway/engine/grok/clearing"
	"gateway/engine/grok/scripted"
	"gateway/engine/turn"
)

const (
	toHold        = marker + " held"
	heldResult    = marker + " late result"
	afterClearing = marker + " cleared"
)

// clear does as a session does in mid-turn. The model must then hear a placeholder for the
// first turn's result, the held call's own result, and nothing of a cancel.
func (t *trial) clear(w *grok.Workspace, from grok.Spec) error {
	callID, err := t.holdCall(w, from)
	if err != nil {
		return err
	}
	if _, err := t.cli.Home.Transcript(w.ID(), from.Resume).Clear(map[string]string{callID: heldResult}, 1); err != nil {
		return errWrong
	}
	s, err := t.open(w, from)
	if err != nil {
		return err
	}
	defer s.Close()
	heard, err := t.recall(s, afterClearing)
	right := len(clearing.Mentions([]byte(heard))) > 0 && strings.Count(heard, heldResult) == 1 &&
		!strings.Contains(heard, toolWords) && !strings.Contains(heard, "not executed")
	if err == nil && !right {
		return errWrong
	}
	return err
}

// holdCall leaves a session with a call that was cancelled while we held it.
func (t *trial) holdCall(w *grok.Workspace, from grok.Spec) (callID string, err error) {
	s, err := t.open(w, from)
	if err != nil {
		return "", err
	}
	defer s.leave()
	t.expect(scripted.Use(toolName, `{}`))
	if err := s.Prompt([]turn.Part{{Text: toHold}}, ""); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(t.ctx, stepWait)
	defer cancel()
	for ended := false; !ended && err == nil; {
		select {
		case <-s.Host.Calls():
			err = s.Cancel()
		case event, open := <-s.Events():
			if permission, ok := event.(*grok.Permission); ok {
				callID = permission.CallID
			} else if !open {
				return "", s.Err()
			}
			ended, err = s.take(event, new(outcome))
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return callID, err
}
