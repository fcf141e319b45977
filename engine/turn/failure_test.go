package turn

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func saysWhatToDo(message string) bool {
	return strings.Contains(message, ", so ") && strings.HasSuffix(message, ".") && !strings.Contains(message, ". ")
}

func TestEveryRefusalSaysWhatToDoInOneSentence(t *testing.T) {
	reasons := strings.Fields(`prefix_diverged unexpected_tail fingerprint_changed forced_choice concurrent
		session_missing parked tool_wait_expired session_dead session_lost interrupted shutdown
		capacity ended_store_unavailable ended_store_full`)
	sentences := map[string]bool{}
	for _, name := range reasons {
		f := Refuse(Reason(name))
		if f.Code != Refused || string(f.Reason) != name || !f.Reason.Known() || !saysWhatToDo(f.Message) {
			t.Errorf("%s: %+v", name, *f)
		}
		sentences[f.Message] = true
	}
	if len(sentences) != 15 || len(refusals) != 15 || Reason("other").Known() {
		t.Errorf("%d sentences for %d reasons, want 15 of each", len(sentences), len(refusals))
	}
}

func TestEveryUsualMessageSaysWhatToDo(t *testing.T) {
	for code := range usualMessages {
		if f := Fail(code); !saysWhatToDo(f.Error()) {
			t.Errorf("%s: %q", code, f)
		}
	}
}

func TestAsFailureHidesForeignErrors(t *testing.T) {
	ours := Refuse(Parked)
	if got := AsFailure(fmt.Errorf("wrapped: %w", ours), Temporary); got != ours {
		t.Errorf("a wrapped failure became %v", got)
	}
	if got := AsFailure(errors.New("provider text"), Temporary); *got != *Fail(Temporary) {
		t.Errorf("a foreign error became %v", got)
	}
}

func TestRewordingLeavesTheOriginal(t *testing.T) {
	shared := Refuse(Parked)
	reworded := shared.Saying("Other.").Avoidable()
	if *shared != *Refuse(Parked) || reworded.Reason != Parked || !strings.HasPrefix(reworded.Message, "Other. Resumable") {
		t.Errorf("original %q, copy %q", shared, reworded)
	}
}
