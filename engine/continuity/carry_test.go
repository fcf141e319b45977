package continuity

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gateway/engine/turn"
)

func said(kind turn.Kind, text string) turn.Item { return turn.Message(kind, text) }

func past(turns int) (history []turn.Item) {
	for n := range turns {
		id := fmt.Sprint(n)
		history = append(history, said(turn.User, "ask"+id), turn.Item{Kind: turn.Call, CallID: id, Arguments: "{}"},
			turn.Item{Kind: turn.Output, CallID: id, Parts: []turn.Part{{Text: "out" + id + strings.Repeat(" ", 4000)}}},
			said(turn.Assistant, "reply"+id+strings.Repeat(" ", 400)))
	}
	return history
}

func carry(c Carrying, role turn.Role, history ...turn.Item) (*Plan, error) {
	return Decide(Situation{Rules: Resumable, State: new(State), Carrying: c}, &turn.Request{Role: role, History: turn.HistoryOf(history...)})
}

func TestWhenAHistoryGoes(t *testing.T) {
	word, hello := said(turn.User, "carry over"), said(turn.User, "hello")
	for name, test := range map[string]struct {
		carrying Carrying
		role     turn.Role
		tail     []turn.Item
		goes     bool
	}{
		"a small one":                 {Carrying{Free: 5000}, "", []turn.Item{hello}, true},
		"a large one":                 {Carrying{Free: 2000}, "", []turn.Item{hello}, false},
		"one that ended in live mode": {Carrying{Free: 5000, EndedStrictly: true}, "", []turn.Item{hello}, false},
		"by the word":                 {Carrying{EndedStrictly: true}, "", []turn.Item{hello, word}, true},
		"by the word, with context":   {Carrying{}, "", []turn.Item{word, said(turn.Developer, "note")}, true},
		"by the menu":                 {Carrying{Granted: true}, "", []turn.Item{hello}, true},
		"by an older word":            {Carrying{}, "", []turn.Item{word, hello}, false},
		"by a word that was answered": {Carrying{}, "", []turn.Item{word, said(turn.Assistant, "ok")}, false},
		"by a tool's word":            {Carrying{}, "", []turn.Item{hello, said(turn.Context, "carry over")}, false},
		"by a model's word":           {Carrying{}, turn.SubAgent, []turn.Item{word}, false},
	} {
		_, err := carry(test.carrying, test.role, append(past(3), test.tail...)...)
		if f := turn.AsFailure(err, nil); (err == nil) != test.goes || f != nil && (f.Reason != turn.SessionMissing || f.CarryOverTokens < 3000) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAHistoryGoesOnceForEachMessage(t *testing.T) {
	for _, message := range []string{"hello", "carry over"} {
		history := append(past(1), said(turn.User, message))
		first, err := carry(Carrying{Free: 5000}, "", history...)
		if err != nil {
			t.Fatal(err)
		}
		again := Carrying{Free: 5000, Last: first.Next.Carried}
		if _, err := carry(again, "", history...); err == nil {
			t.Errorf("%q was good for a second time", message)
		}
		if _, err := carry(again, "", append(history, said(turn.User, message))...); err != nil {
			t.Errorf("%q, sent afresh: %v", message, err)
		}
	}
}

func TestTheWordIsJustThoseTwoWords(t *testing.T) {
	for message, want := range map[string]bool{
		"carry over": true, " Carry  Over!\n": true, "CARRY OVER…": true, "`carry over`": true, "carry over。": true,
		"please carry over": false, "carry over the rest": false, "> carry over": false, `"carry over"`: true, "carryover": false, "": false,
	} {
		if IsCarryOverPhrase(message) != want {
			t.Errorf("%q: want %v", message, want)
		}
	}
}

func TestWhatDoesNotFitLosesOldOutputsAndThenOldTurns(t *testing.T) {
	for window, want := range map[int]string{
		10_000: "rules ask0 out0 reply0 ask1 out1 reply1 ask2 out2 reply2 now",
		3000:   "rules ask0 - reply0 ask1 - reply1 ask2 out2 reply2 now",
		500:    "rules ask1 - reply1 ask2 - reply2 now",
		100:    "rules ask2 now",
	} {
		rules := said(turn.User, "rules")
		rules.Cue = turn.Automatic
		plan, err := carry(Carrying{Granted: true, Window: window}, "", slices.Concat([]turn.Item{rules}, past(3), []turn.Item{said(turn.User, "now")})...)
		if err != nil {
			t.Fatal(err)
		}
		var told []string
		for _, it := range plan.Items() {
			told = append(told, strings.Fields(strings.Replace(it.Text(), leftOut, "-", 1))...)
			if quoted := strings.HasPrefix(it.Text(), "ask"); quoted != (it.Cue == turn.Earlier) {
				t.Errorf("%q has cue %d", it.Text(), it.Cue)
			}
		}
		if got := strings.Join(told, " "); got != want || plan.Carry.Trimmed != (window < 10_000) || plan.Abridged() != plan.Carry.Trimmed {
			t.Errorf("in %d: got %q, want %q", window, got, want)
		}
	}
}

func TestALongQuotationIsNotToldAgainUnasked(t *testing.T) {
	plan, err := carry(Carrying{Granted: true}, "", append(past(30), said(turn.User, "typo"))...)
	if err != nil {
		t.Fatal(err)
	}
	state := &plan.Next
	state.Answered(0)
	state.Replied(items("A1"), Idle, "")
	edit := &turn.Request{History: turn.HistoryOf(append(past(30), said(turn.User, "fixed"))...)}
	if _, err := Decide(situation(Resumable, state), edit); turn.AsFailure(err, turn.ErrInvalid).CarryOverTokens < 30_000 {
		t.Errorf("got %v", err)
	}
}
