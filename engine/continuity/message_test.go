package continuity

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestOnlyANewMessageLiftsABrake(t *testing.T) {
	const working, finished = "U1|C1|O1|A1|U2|C2", "U1|A1|U2|A2"
	for _, test := range []struct {
		name, before, shown, request string
		lifts                        bool
	}{
		{"a result", working, "", "U1 C1 O1 A1 U2 C2 O2", false},
		{"a result, with an old step gone", working, "", "U1 A1 U2 C2 O2", false},
		{"a result, with the oldest turn gone", working, "", "U2 C2 O2", false},
		{"a result, with an old message changed", working, "", "U9 C1 O1 A1 U2 C2 O2", false},
		{"a result, with the newest message changed", working, "", "U1 C1 O1 A1 U9 C2 O2", false},
		{"a retry, with the oldest turn gone", "U1|A1|U2|", "", "U2", false},
		{"the same after its refusal", "U1|A1|U2|", "U1 A1 U2", "U2", false},
		{"the same, and then whole again", "U1|A1|U2|", "U1 A1 U2|U2", "U1 A1 U2", false},
		{"the same, with one of two messages left", "U1|A1|U2 U3|", "U1 A1 U2 U3", "U3", false},
		{"a message after that", working, "", "U2 C2 O2 U3", true},
		{"a message ahead of the same words", finished, "", "U1 A1 U2 A2 U3 U2", true},
		{"a message with the start of its answer", finished, "", "U1 A1 U2 A2 U3 A9", true},
		{"a message with a call of the client's own", finished, "", "U1 A1 U2 A2 U3 C9 O9", true},
		{"the same words after half a reply", "U1|A1|U2|", "U1 A1 U2", "U1 A1 U2 A9 U2", true},
		{"an edit", working, "", "U1 C1 O1 A1 U3", true},
		{"the same words", finished, "", "U1 A1 U2 A2 U2", false},
		{"their retry", finished, "U1 A1 U2 A2 U2", "U1 A1 U2 A2 U2", false},
		{"their retry, with the oldest turn gone", finished, "U1 A1 U2 A2 U2", "U2 A2 U2", false},
		{"the newest message with a call of the client's own", working, "", "U2 C9 O9", false},
		{"the same words after a refusal of them", finished, "U1 A1 U2 A2 U2", "U1 A1 U2 A2 U2 U2", true},
		{"the same words after a refusal of a result", working, "U1 C1 O1 A1 U2 C2 O2", "U1 C1 O1 A1 U2 C2 O2 U2", true},
	} {
		for refusal, apply := range map[string]func(*State){
			"stopped_by_user ": func(s *State) { s.Stopped = true },
			"limit_reached ":   func(s *State) { s.Calls = 5 },
			"no_progress ":     func(s *State) { s.Rambled = true },
		} {
			state, _ := played(t, test.before)
			apply(state)
			s := situation(Resumable, state)
			s.StepLimit = 5
			for refused := range strings.FieldsFuncSeq(test.shown, func(r rune) bool { return r == '|' }) {
				s.Shown = StopOf(request(refused, new(int)), s.Shown)
			}
			plan, err := Decide(s, request(test.request, new(int)))
			lifted := err == nil && !plan.Next.Stopped && !plan.Next.Rambled && plan.Next.Calls == 0
			if got := describe(plan, err); test.lifts && !lifted || !test.lifts && got != refusal {
				t.Errorf("%s, at %s: got %q", test.name, refusal, got)
			}
		}
	}
}

func TestRepeatedWordsShareOneCountOfSteps(t *testing.T) {
	state, history := played(t, "U1|A1")
	state.Calls = 3
	for message, want := range map[string]int{"U1": 3, "U2": 0} {
		if plan, err := Decide(situation(Resumable, state), request(history+message, new(int))); err != nil || plan.Next.Calls != want {
			t.Errorf("%s: got %s", message, describe(plan, err))
		}
	}
}

// A client that goes on by itself, and drops or changes any old items as it does.
func TestOneMessagePaysForAHistoryOnceHoweverItIsRewritten(t *testing.T) {
	check(t, func(t *rapid.T) {
		state, past := played(t, "U1|A1|U2|C2|O2|A2|U3|C3")
		history, carried := strings.Fields(past+"O3"), 0
		for n := 10; n < 20; n++ {
			if at := rapid.IntRange(0, len(history)-3).Draw(t, "at"); rapid.Bool().Draw(t, "slide") {
				history = history[at:]
			} else if history[at][0] != 'C' && history[at][0] != 'O' {
				history[at] += "0"
			}
			s := situation(Resumable, state)
			s.Free = 10_000
			plan, err := Decide(s, request(strings.Join(history, " "), new(int)))
			if err != nil {
				return
			}
			if plan.Carry != nil {
				carried++
			}
			if carried > 1 || plan.Next.Calls != n-10 {
				t.Fatalf("%v: %d carry-overs, and %d of %d calls counted", history, carried, plan.Next.Calls, n-10)
			}
			reply, next, phase := fmt.Sprint("C", n), fmt.Sprint("O", n), Holding
			if rapid.Bool().Draw(t, "repeat") {
				reply, next, phase = fmt.Sprint("A", n), "U3", Idle
			}
			state = &plan.Next
			state.Answered(plan.Next.Prompts - map[Move]int{Deliver: 1}[plan.Move])
			state.Replied(items(reply), phase, reply)
			state.Calls++
			history = append(slices.Clip(history), reply, next)
		}
	})
}

func TestANamelessHistoryThatEndsInARepeatWaitsForTheUser(t *testing.T) {
	for history, goes := range map[string]bool{"U1 A1 U1": false, "U1 U2 A1 U1 U2": false, "U1 A1 U1 U2": false, "U1 A1 U2": true, "U1 U3 A1 U2 U3": true} {
		req := request(history, new(int))
		if _, err := Decide(situation(Resumable, new(State)), req); err != nil {
			t.Errorf("%s, with an id: %v", history, err)
		}
		req.Nameless = "name"
		if _, err := Decide(situation(Resumable, new(State)), req); (err == nil) != goes {
			t.Errorf("%s: got %v", history, err)
		}
	}
}

func TestANamelessForkKeepsItsParentsBrakes(t *testing.T) {
	for history, want := range map[string]string{"U1 A1 U2": "stopped_by_user ", "U1 A1 U3": "prompt 1 U3"} {
		s, req := situation(Resumable, new(State)), request(history, new(int))
		s.Parent, _ = played(t, "U1|A1|U2|A2")
		s.Parent.Stopped, req.Nameless = true, "name"
		if got := describe(Decide(s, req)); got != want {
			t.Errorf("%s: got %q", history, got)
		}
	}
}

func TestARepeatedMessageMayBringStepsOfTheClientsOwn(t *testing.T) {
	state, history := played(t, "U1|A1|U2 C8 O8|A2")
	if got := decide(situation(Resumable, state), history+"U2 C9 O9"); got != "prompt+carry 2 U2 C9 O9" {
		t.Errorf("got %q", got)
	}
}
