package continuity

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"gateway/engine/turn"
)

// plainly decides for a client that we do not know. "U1+a" is a message with a block beside its words.
func plainly(s Situation, history string, change ...func(*turn.Request)) (*Plan, error) {
	req := (&trip{history: strings.Fields(history), plain: true}).request()
	req.Traits.Known, req.Client.Folder = false, func(*turn.Request) string { return "/a" }
	for _, change := range change {
		change(req)
	}
	return Decide(s, req)
}

func TestARewriteIsNoEditOnceTheModelsWorkFollowsIt(t *testing.T) {
	const steps = "U1|A1 C1|O1|C2|O2|A2"
	for name, test := range map[string]struct{ before, request, want string }{
		"a blanked result":          {steps, "U1 A1 C1 O1- C2 O2 A2 U2", "prompt 1 U2"},
		"a result with no reply":    {steps, "U1 A1 C1 O1 C2 O2-", "prompt 1 C2 O2-"},
		"a step without its text":   {steps, "U1 C1 O1 C2 O2 A2 U2", "prompt 1 U2"},
		"a step with other text":    {steps, "U1 A9 C1 O1 A8 C2 O2 A2 U2", "prompt 1 U2"},
		"a block in an old message": {steps, "U1+a A1 C1 O1 C2 O2 A2 U2", "prompt 1 U2 <context>a</context>"},
		"a block ahead of it":       {steps, "U+a U1 A1 C1 O1 C2 O2 A2 U2", "prompt 1 U2 <context>a</context>"},
		"a block in a reply":        {steps, "U1 A1 C1 O1 C2 O2 A2+a U2", "prompt 1 U2"},
		"another answer":            {"U1|A1|U2|A2", "U1 A1 U2 A9 U3", "prompt+carry 1 U2 A9 U3"},
		"other words":               {"U1|A1", "U9 A1 U2", "seed+carry 0 U9 A1 U2"},
		"a compaction":              {steps, "U9 C2 O2 A2 U2", "seed 0 U9 C2 O2 A2 U2"},
		"one that had its summary":  {steps + "|U8|A8", "U9 A7 C2 O2 A2 U2", "seed 0 U9 A7 C2 O2 A2 U2"},
		"one with a closing line":   {steps, "U9 C2 O2 A2 A7 U2", "seed 0 U9 C2 O2 A2 A7 U2"},
		"a gap in the middle":       {"U1|A1|U2|A2|U3|A3", "U1 A1 U3 A3 U4", "prompt+carry 1 U3 A3 U4"},
		"a window that moves on":    {"U1|A1|U2|A2|U3|A3|U4|A4", "U2 A2 U3 A3 U4 A4 U5", "prompt 4 U5"},
		"a trailer with no tags":    {"U1 U8|C1", "U1 C1 O1 U9", "deliver 1 O1 U9"},
		"an old step alone":         {steps + "|U2|A3", "U9 C1 O1 U3", "seed+carry 0 U9 C1 O1 U3"},
	} {
		state, _ := played(t, test.before)
		if got := describe(plainly(situation(Resumable, state), test.request)); got != test.want {
			t.Errorf("%s: got %q", name, got)
		}
		if _, err := plainly(situation(Strict, state), test.request); err == nil {
			t.Errorf("%s passes the strict rules", name)
		}
	}
}

func TestASlidingWindowIsPaidForOnce(t *testing.T) {
	state, _ := played(t, "U1|C0|O0|C1|O1|C2|O2|C3")
	var moves []string
	for n := 3; n < 7; n++ {
		s := situation(Resumable, state)
		s.Crowded = n == 6
		plan, err := plainly(s, fmt.Sprintf("U1 C%d O%[1]d C%d O%[2]d", n-1, n))
		if err != nil {
			t.Fatal(err)
		}
		moves, state = append(moves, describe(plan, nil)), &plan.Next
		state.Answered(0)
		state.Replied(items(fmt.Sprint("C", n+1)), Holding, fmt.Sprint("id", n))
	}
	if got := strings.Join(moves, "|"); got != "seed 0 U1 C2 O2 C3 O3|deliver 1 O4|deliver 1 O5|seed 0 U1 C5 O5 C6 O6" {
		t.Error(got)
	}
}

func TestARequestThatCannotUseTheChatsToolsNeverUndoesIt(t *testing.T) {
	withTool := func(req *turn.Request) { req.Tools = turn.Known([]turn.Tool{{Name: "echo"}}) }
	plan, err := plainly(situation(Resumable, new(State)), "U1", withTool)
	if err != nil {
		t.Fatal(err)
	}
	plan.Next.Answered(0)
	plan.Next.Replied(items("A1"), Idle, "")
	s := situation(Resumable, &plan.Next)
	if _, err := plainly(s, "U9"); !errors.Is(err, ErrAside) {
		t.Errorf("a title gave %v", err)
	}
	if got := describe(plainly(s, "U9", withTool)) + "|" + describe(plainly(s, "U1 A1 U2")); got != "prompt 0 U9|prompt 1 U2" {
		t.Errorf("an edit, and a message with no tools, gave %q", got)
	}
}

func TestTheKeysOfEarlierReleasesStillMatch(t *testing.T) {
	opening, asked, answer := digest("D0"), digestItem(item("U1")), digestItem(item("A1"))
	trail, err := TrailOf(request("U1 A1 U2", new(int)))
	if err != nil || trail.Exact != digest(string(opening[:]), string(asked[:]), string(answer[:])) {
		t.Errorf("got %v, %v", trail, err)
	}
}

func TestAReplyThatMetAStopSequenceIsToldAsTheCallerHasIt(t *testing.T) {
	for before, want := range map[string]string{"U1|A1|U2|A2": "prompt 1 U2 A2 U3", "U1|C1|O1|C2|O2|A2": "prompt 1 C2 O2 A2 U3"} {
		state, history := played(t, before)
		state.Recut()
		plan, err := plainly(situation(Resumable, state), history+"U3")
		if got := describe(plan, err); got != want || plan.Trim == nil {
			t.Errorf("%s: got %q", before, got)
		}
	}
}

func TestAScriptThatPutsAnotherResultInPlaceHasEditedIt(t *testing.T) {
	state, _ := played(t, "U1|C1|O1|A1")
	got := describe(plainly(situation(Resumable, state), "U1 C1 O1- A1 U2", func(req *turn.Request) { req.Client.Folder = nil }))
	if got != "prompt+carry 1 C1 O1- A1 U2" {
		t.Error(got)
	}
}

func TestATrailerWithNoTagsLiftsNoBrake(t *testing.T) {
	state, _ := played(t, "U1 U8|C1")
	state.Stopped = true
	for history, want := range map[string]string{"U1 C1 O1 U9": "stopped_by_user ", "U1 C1 O1 U2 U9": "deliver 1 O1 U2 U9"} {
		if got := describe(plainly(situation(Resumable, state), history)); got != want {
			t.Errorf("%s: got %q", history, got)
		}
	}
}

func TestTheTwoBlocksOfASearchReachPastNoWords(t *testing.T) {
	state, _ := played(t, "U1|")
	search := turn.Search{}.Item()
	state.Replied([]turn.Item{search, item("A1"), search, item("A2")}, Idle, "")
	history := turn.HistoryOf(item("D0"), item("U1"), search, search, item("A1"), search, search, item("A2"), item("U2"))
	if got := describe(Decide(situation(Resumable, state), &turn.Request{Model: "m", History: history})); got != "prompt 1 U2" {
		t.Error(got)
	}
}
