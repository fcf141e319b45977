package oneshot

import (
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"gateway/engine/turn"
)

func admits(a *Admissions, conversation string, purpose turn.Purpose) bool {
	_, ok := a.admit(&turn.Request{Conversation: conversation, Purpose: purpose})
	return ok
}

func TestOfRacingRequestsOneIsAdmitted(t *testing.T) {
	var (
		a        Admissions
		admitted atomic.Int32
		racers   sync.WaitGroup
	)
	for range 8 {
		racers.Go(func() {
			if admits(&a, "c", turn.Ordinary) {
				admitted.Add(1)
			}
		})
	}
	racers.Wait()
	if admitted.Load() != 1 {
		t.Errorf("%d were admitted", admitted.Load())
	}
}

func TestBackgroundAndAnonymousRequestsUseUpNoConversation(t *testing.T) {
	var a Admissions
	if !admits(&a, "c", turn.Memory) || a.Answered("c") || !admits(&a, "c", turn.Ordinary) {
		t.Error("a background request stood in for the conversation's own")
	}
	for range 2 {
		if !admits(&a, "", turn.Ordinary) {
			t.Error("a request with no id was refused")
		}
	}
}

func TestTheRecordForgetsItsOldestEntryPastTheBound(t *testing.T) {
	var a Admissions
	release, _ := a.admit(&turn.Request{Conversation: "first"})
	for i := range maxAdmissions {
		admits(&a, strconv.Itoa(i), turn.Ordinary)
	}
	if a.Answered("first") || !a.Answered("0") || len(a.entries) != maxAdmissions {
		t.Errorf("%d entries", len(a.entries))
	}
	admits(&a, "first", turn.Ordinary)
	release()
	if !a.Answered("first") {
		t.Error("a stale release removed a newer admission")
	}
}
