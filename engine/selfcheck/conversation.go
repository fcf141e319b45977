package selfcheck

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"gateway/engine/grok"
	"gateway/engine/grok/scripted"
	"gateway/engine/turn"
)

// Every text of the conversation holds the marker, by which an upload is known.
const (
	marker       = "GATEWAY-SELF-TEST"
	instructions = marker + " instructions, with ${#braces[@]}."
	firstWords   = marker + " first"
	toolInput    = marker + " input"
	toolWords    = marker + " result"
	answer       = marker + " answer"
	toCancel     = marker + " cancelled"
	toFail       = marker + " failed"
	afterResume  = marker + " resumed"
	afterRewind  = marker + " rewound"
	afterFork    = marker + " forked"
)

// cancelWait is how long a CLI that has read a cancel gets to act on it. It needs 10 ms.
const cancelWait = 3 * time.Second

// converse holds the conversation, in six processes of the CLI.
func (t *trial) converse() error {
	original, err := t.cli.Scratch(t.ctx)
	if err != nil {
		return err
	}
	defer original.Release()
	first, err := t.open(original, grok.Spec{})
	if err != nil {
		return err
	}
	defer first.Close()
	if err := t.toolTurn(first); err != nil {
		return err
	}
	if err := t.cancel(first); err != nil {
		return err
	}
	if err := t.failOnce(first); err != nil {
		return err
	}
	first.leave()
	if err := t.feature(Search, t.search); err != nil {
		return err
	}

	from := grok.Spec{Resume: first.Session(), Effort: effort}
	err = t.feature(Resume, func() error { return t.resumeAndRewind(original, from) })
	if err != nil || t.Lacks()&turn.NoResume != 0 { // a fork is opened by resuming it
		return err
	}
	if err := t.feature(Fork, func() error { return t.fork(grok.Spec{Resume: from.Resume, CopyFrom: original.ID(), Effort: effort}) }); err != nil {
		return err
	}
	if slices.ContainsFunc(t.Failed, func(c Check) bool { return c == ToolStep || c == Cancel }) { // which it needs
		return nil
	}
	return t.feature(Clear, func() error { return t.clear(original, from) })
}

// errWrong reports that a feature claimed to work, and did not.
var errWrong = errors.New("the model did not hear what it should have")

// feature fails a check if the CLI refuses it or gets it wrong. Any other error, such
// as a slow start, says nothing about the feature.
func (t *trial) feature(check Check, try func() error) error {
	err := try()
	_, refused := errors.AsType[turn.Lack](err)
	if refused || errors.Is(err, errWrong) || errors.Is(err, turn.ErrUnknownEffort) || errors.Is(err, turn.ErrUnknownModel) {
		t.failUnless(false, check)
		return nil
	}
	return err
}

// long pads words to a size, with what a careless program would cut or escape.
func long(words string, size int) string {
	const filler = "A line with \"quotes\", \\, <tags> and 漢字.\n"
	return words + "\n" + strings.Repeat(filler, size/len(filler)) + "The end."
}

// toolTurn sends texts that are past the sizes at which a CLI cuts them by default.
func (t *trial) toolTurn(s *session) error {
	message, result, reply := long(firstWords, 120_000), long(toolWords, 30_000), long(answer, 2_000)
	// The second call is due even if the CLI fails the tool by itself.
	head, tail, _ := strings.Cut(reply, "\n")
	t.asked += 2
	t.backend.Otherwise(func(r *scripted.Request) []scripted.Step {
		if !slices.ContainsFunc(r.Input, func(e scripted.Entry) bool { return e.CallID != "" }) {
			return []scripted.Step{scripted.Use(toolName, `{"text":"`+toolInput+`"}`)}
		}
		return []scripted.Step{scripted.Text(head + "\n"), scripted.Text(tail)}
	})
	out, err := s.prompt(message, result)
	if err != nil {
		return err
	}
	heard := t.heard(toolWords)
	worked := len(out.inputs) == 1 && strings.Contains(out.inputs[0], toolInput) && heard != ""
	t.failUnless(worked, ToolStep)
	t.failUnless(!worked || containsAll(heard, instructions, message, result) && out.text == reply, WholeText)
	return nil
}

// cancel stops a reply half way. The back end finishes the reply only for a CLI that
// is still listening well after the cancel.
func (t *trial) cancel(s *session) error {
	begun, goOn := make(chan struct{}), make(chan struct{})
	t.expect(scripted.Text(toCancel), scripted.Do(sync.OnceFunc(func() { close(begun) })), scripted.Wait(goOn))
	ended := make(chan struct{})
	var cancelling sync.WaitGroup
	defer cancelling.Wait()
	defer close(ended)
	cancelling.Go(func() {
		defer close(goOn)
		select {
		case <-begun:
		case <-ended:
			return
		}
		_ = s.Cancel()          // a dead CLI shows in the prompt
		_, _ = s.Prompts(t.ctx) // any answer shows that it has read that far
		select {
		case <-time.After(cancelWait):
		case <-ended:
		}
	})
	out, err := s.prompt(toCancel, marker)
	t.failUnless(err != nil || out.stop == turn.StopCancelled, Cancel)
	return err
}

// failOnce has a model call fail. A sound CLI gives up at once, so nothing is waited for.
func (t *trial) failOnce(s *session) error {
	var calls atomic.Int32
	t.backend.Otherwise(func(r *scripted.Request) []scripted.Step {
		if strings.Contains(r.Text(), toFail) && calls.Add(1) == 1 {
			return []scripted.Step{scripted.Reject(http.StatusInternalServerError, "This call was meant to fail.")}
		}
		return []scripted.Step{scripted.Text(marker)}
	})
	_, err := s.prompt(toFail, marker)
	t.asked += int(calls.Load())
	t.failUnless(calls.Load() <= 1, NoRetry)
	if _, reported := errors.AsType[*turn.Failure](err); reported && calls.Load() > 0 {
		return nil
	}
	return err
}

func (t *trial) resumeAndRewind(w *grok.Workspace, from grok.Spec) error {
	s, err := t.open(w, from)
	if err != nil {
		return err
	}
	defer s.leave()
	if _, err := t.recall(s, afterResume); err != nil {
		return err
	}
	return t.feature(Rewind, func() error {
		if _, err := s.Prompts(t.ctx); err != nil {
			return err
		}
		if err := s.Rewind(t.ctx, 1); err != nil {
			return err
		}
		heard, err := t.recall(s, afterRewind)
		if strings.Contains(heard, toCancel) || strings.Contains(heard, afterResume) {
			return errWrong
		}
		return err
	})
}

func (t *trial) fork(from grok.Spec) error {
	w, err := t.cli.Scratch(t.ctx)
	if err != nil {
		return err
	}
	defer w.Release()
	s, err := t.open(w, from)
	if err != nil {
		return err
	}
	defer s.Close()
	_, err = t.recall(s, afterFork)
	return err
}

// recall sends a message, and checks that the model hears the first turn with it.
func (t *trial) recall(s *session, message string) (heard string, err error) {
	t.expect(scripted.Text(marker))
	if _, err := s.prompt(message, marker); err != nil {
		return "", err
	}
	if heard = t.heard(message); !containsAll(heard, instructions, firstWords) {
		return heard, errWrong
	}
	return heard, nil
}

func containsAll(text string, parts ...string) bool {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return false
		}
	}
	return true
}
