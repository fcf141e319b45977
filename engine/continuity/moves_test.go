package continuity

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gateway/engine/turn"
)

func decide(s Situation, history string) string {
	return describe(Decide(s, request(history, new(int))))
}

func TestAForkKeepsWhatItSharesWithItsParent(t *testing.T) {
	for _, test := range []struct {
		name, parent string
		working      bool
		lacks        turn.Lack
		child, want  string
		cut          *Step
	}{
		{name: "at the end", parent: "U1|A1", child: "U1 A1 U2", want: "prompt 1 U2"},
		{name: "at an earlier turn", parent: "U1|A1|U2|A2", child: "U1 A1 U3", want: "prompt 1 U3"},
		{name: "without the tool steps", parent: "U1|C1|O1|A1", child: "U1 A1 U2", want: "prompt 1 U2"},
		{name: "in mid-turn", parent: "U1|C1 C2", working: true, child: "U1 C1 O1 C2 O2 U2", want: "prompt 1 C1 O1 C2 O2 U2", cut: &Step{0, "id0"}},
		{name: "with messages alone", parent: "U1|A1", child: "U1 U2", want: "seed 0 U1 U2"},
		{name: "with nothing in common", parent: "U1|A1", child: "U8 A8 U9", want: "seed+carry 0 U8 A8 U9"},
		{name: "on a CLI that cannot", parent: "U1|A1", lacks: turn.NoFork, child: "U1 A1 U2", want: "seed+carry 0 U1 A1 U2"},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := situation(Resumable, new(State))
			s.Parent, _ = played(t, test.parent)
			s.ParentWorking, s.Lacks = test.working, test.lacks
			plan, err := Decide(s, request(test.child, new(int)))
			if diff := cmp.Diff(test.want, describe(plan, err)) + cmp.Diff(test.cut, plan.Cut); diff != "" || plan.Fork != (plan.Move == Prompt) {
				t.Errorf("fork is %v\n%s", plan.Fork, diff)
			}
		})
	}
}

func TestEachThingThatACLILacksHasAnotherWay(t *testing.T) {
	for _, test := range []struct {
		lack                  turn.Lack
		before, request, want string
	}{
		{turn.NoInterject, "U1|C1", "U1 C1 O1 U2", "prompt 1 O1 U2"},
		{turn.NoRewind, "U1|A1|U2|A2", "U1 A1 U3", "seed+carry 0 U1 A1 U3"},
		{turn.NoRewind, "U1|A1", "U1 A1 U2", "prompt 1 U2"},
		{turn.NoCut, "U1|C1|O1 U2|A1", "U1 C1 O1 U3", "seed+carry 0 U1 C1 O1 U3"},
		{turn.NoResume, "U1|A1", "U1 A1 U2", "seed+carry 0 U1 A1 U2"},
		{turn.NoTranscript, "U1|A1", "U1 A1 U2", "seed+carry 0 U1 A1 U2"},
	} {
		state, _ := played(t, test.before)
		if test.lack&(turn.NoResume|turn.NoTranscript) != 0 {
			state.Cooled()
		}
		s := situation(Resumable, state)
		s.Lacks = test.lack
		if got := decide(s, test.request); got != test.want {
			t.Errorf("lack %d, %s: got %q, want %q", test.lack, test.request, got, test.want)
		}
	}
}

func compacted(t *testing.T, state *State, history string) (*Plan, error) {
	t.Helper()
	req := request(history+" U77", new(int))
	req.Purpose = turn.Compaction
	return Decide(situation(Resumable, state), req)
}

func TestWhatFollowsACompaction(t *testing.T) {
	for next, want := range map[string]string{
		"U1 U2 U88 U3":    "seed 0 U1 U2 U88 U3", // the summary takes the place of the replies
		"U1 A1 U2 A2 U3":  "prompt 2 U3",         // the caller never got it
		"U1 A1 U2 A2 U77": "prompt 2 U77",
	} {
		state, history := played(t, "U1|A1|U2|A2")
		plan, err := compacted(t, state, history)
		if got := describe(plan, err); got != "prompt 2 U77" {
			t.Fatalf("the summary is asked for by %q", got)
		}
		state = &plan.Next
		state.Answered(2)
		state.Replied(items("A88"), Summarised, "")
		if got := decide(situation(Resumable, state), next); got != want {
			t.Errorf("%s: got %q, want %q", next, got, want)
		}
	}
}

func TestShedGivesUpTheNewestFirst(t *testing.T) {
	type result struct {
		Cut            *Step
		OK             bool
		Prompts, Steps int
	}
	for _, test := range []struct {
		before string
		count  int
		want   result
	}{
		{"U1|A1|U2|C1|O1|C2|O2|A2", 1, result{&Step{1, "id2"}, true, 2, 1}},
		{"U1|A1|U2|C1|O1|C2|O2|A2", 2, result{&Step{1, "id1"}, true, 2, 0}},
		{"U1|A1|U2|C1|O1|C2|O2|A2", 3, result{nil, true, 1, 0}},
		{"U1|A1", 9, result{nil, true, 0, 0}},
		{"", 1, result{}},
	} {
		state, history := played(t, test.before)
		cut, ok := state.DropNewest(test.count)
		if diff := cmp.Diff(test.want, result{cut, ok, state.Prompts, len(state.Steps)}); diff != "" {
			t.Errorf("%s by %d:\n%s", test.before, test.count, diff)
		}
		// Until a summary has been made, the model lacks part of what the caller holds.
		if got := decide(situation(Resumable, state), history+"U9"); ok && got != "context_length_exceeded " {
			t.Errorf("%s by %d, and then a message: %s", test.before, test.count, got)
		}
	}
}

func set[T comparable](members ...T) map[T]bool {
	s := map[T]bool{}
	for _, m := range members {
		s[m] = true
	}
	return s
}

func TestATranscriptThatFallsShortIsMadeUpOrGivenUp(t *testing.T) {
	const before = "U1|A1|U2|C1|O1|C2|O2|A2"
	both := set(0, 1)
	for name, test := range map[string]struct {
		transcript Transcript
		want       string
	}{
		"whole":                {Transcript{both, both, both, set("id1", "id2")}, "prompt 2 U3"},
		"no last answer":       {Transcript{both, both, set(0), set("id1", "id2")}, "prompt 2 C2 O2 A2 U3"},
		"no last step":         {Transcript{both, both, set(0), set("id1")}, "prompt 2 C1 O1 C2 O2 A2 U3"},
		"no last prompt":       {Transcript{set(0), set(0), set(0), nil}, "prompt 1 U2 C1 O1 C2 O2 A2 U3"},
		"a step in the middle": {Transcript{both, both, both, set("id2")}, "given up"},
		"an earlier answer":    {Transcript{both, set(1), set(1), set("id1", "id2")}, "given up"},
		"more than one prompt": {Transcript{}, "given up"},
	} {
		state, history := played(t, before)
		got := "given up"
		if test.transcript.Holds(state) {
			state.FallBack(test.transcript)
			got = decide(situation(Resumable, state), history+"U3")
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestTheStepLimitHoldsUntilTheUserSpeaks(t *testing.T) {
	state, history := played(t, "U1|C1")
	state.Calls = 5
	for _, test := range []struct {
		rules      Rules
		limit      int
		tail, want string
	}{
		{Resumable, 5, "O1", "limit_reached "},
		{Resumable, 5, "O1 D1", "limit_reached "},
		{Resumable, 5, "O1 U2", "deliver 1 O1 U2"},
		{Resumable, 6, "O1", "deliver 1 O1"},
		{Resumable, 0, "O1", "deliver 1 O1"},
		{Strict, 5, "O1", "deliver 1 O1"},
	} {
		s := situation(test.rules, state)
		s.StepLimit = test.limit
		if got := decide(s, history+test.tail); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

// lax words a history as a client with habits sends it: "~" marks what is Loose, "!" an
// Abort, "*" a Summary, and a call's arguments are never the same twice.
func lax(words string) *turn.Request {
	req := &turn.Request{Model: "m", Echo: turn.InBlocks}
	for word := range strings.FieldsSeq(words) {
		it := item(strings.TrimRight(word, "~!*"))
		it.Lax, it.Loose, it.Arguments = true, strings.HasSuffix(word, "~"), strings.Repeat(words, min(len(it.Arguments), 1))
		it.Cue = map[byte]turn.Cue{'!': turn.Abort, '*': turn.Summary}[word[len(word)-1]]
		req.History = append(req.History, turn.Known(it))
	}
	return req
}

func TestAClientsHabitsAreNoEditAndNoCarryOver(t *testing.T) {
	for name, test := range map[string]struct {
		first, reply string
		phase        Phase
		next, want   string
	}{
		"rewritten arguments":                  {"U1", "C1", Holding, "U1 C1 O1", "deliver 1 O1"},
		"a reminder taken away":                {"U1 U2~", "A1", Idle, "U1 A1 U3 U2~", "prompt 1 U3 U2"},
		"a note that moves":                    {"U1 D1~", "", Unfinished, "U1 U2 D1~", "prompt 1 U2"},
		"half a reply kept":                    {"U1", "", Unfinished, "U1 A9 U2", "prompt 1 A9 U2"},
		"half of a finished reply":             {"U1", "A1", Idle, "U1 A9 U2! U3", "prompt 1 A9 U2 U3"},
		"steps kept with a summary":            {"U1", "A1", Summarised, "U8* C2 O2", "seed 0 U8 C2 O2"},
		"a summary that opens as the last did": {"U8*", "", Summarised, "U8* C2 O2", "seed 0 U8 C2 O2"},
	} {
		plan, err := Decide(Situation{Rules: Resumable, State: new(State)}, lax(test.first))
		if err != nil {
			t.Fatal(err)
		}
		state := &plan.Next
		state.Answered(0)
		state.Replied(turn.InBlocks.Of(items(test.reply)), test.phase, "id")
		if got := describe(Decide(Situation{Rules: Resumable, State: state}, lax(test.next))); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
