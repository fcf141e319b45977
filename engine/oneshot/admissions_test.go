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
		a        = newAdmissions()
		admitted atomic.Int32
		racers   sync.WaitGroup
	)
	for range 8 {
		racers.Go(func() {
			if admits(a, "c", turn.Ordinary) {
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
	a := newAdmissions()
	if !admits(a, "c", turn.Memory) || a.Answered("c") || !admits(a, "c", turn.Ordinary) {
		t.Error("a background request stood in for the conversation's own")
	}
	for range 2 {
		if !admits(a, "", turn.Ordinary) {
			t.Error("a request with no id was refused")
		}
	}
}

func TestTheRecordForgetsItsOldestEntryPastTheBound(t *testing.T) {
	a := newAdmissions()
	admits(a, "first", turn.Ordinary)
	for i := range maxAdmissions {
		admits(a, strconv.Itoa(i), turn.Ordinary)
	}
	if a.Answered("first") || !a.Answered("0") || a.entries.Len() != maxAdmissions {
		t.Errorf("%d entries", a.entries.Len())
	}
}
