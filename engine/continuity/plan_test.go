package continuity

import (
	"encoding/json/v2"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gateway/engine/turn"
)

// Histories are written as words, such as "U1 C1 O1 A1": the first letter is the
// kind (User, Developer, Assistant, Reasoning, Call, Output), and an output
// answers the call with the same number.
func item(word string) turn.Item {
	kind := turn.Kind(strings.Index(" UDARCO", word[:1]))
	it := turn.Message(kind, word)
	switch kind {
	case turn.Call:
		it = turn.Item{Kind: kind, CallID: word[1:], Arguments: "{}"}
	case turn.Output:
		it.CallID = word[1:]
	default:
	}
	return it
}

func items(words string) (list []turn.Item) {
	for word := range strings.FieldsSeq(words) {
		list = append(list, item(word))
	}
	return list
}

// request counts in decoded how many of its items get decoded.
func request(words string, decoded *int) *turn.Request {
	req := &turn.Request{Model: "m", Traits: turn.Traits{Known: true, KeepsHistory: true}}
	for i, word := range strings.Fields("D0 " + words) {
		req.History = append(req.History, turn.Defer([]byte(word), i, func(raw []byte, _ int) (turn.Item, error) {
			*decoded++
			return item(string(raw)), nil
		}))
	}
	return req
}

// situation lets 100 tokens, which is about a dozen items, be carried over unasked.
func situation(rules Rules, state *State) Situation {
	return Situation{Rules: rules, State: state, Free: 100, Last: state.Carried}
}

// played returns the state after a history, in which "|" ends each request and
// each response.
func played(t interface{ Fatalf(string, ...any) }, script string) (*State, string) {
	state, history := new(State), ""
	steps := strings.Split(script, "|")
	for i := 0; i+1 < len(steps); i += 2 {
		history += steps[i] + " "
		plan, err := Decide(situation(Resumable, state), request(history, new(int)))
		if err != nil {
			t.Fatalf("%s: %v", history, err)
		}
		index, phase := plan.Next.Prompts, Idle
		if plan.Move == Deliver {
			index--
		}
		if strings.Contains(steps[i+1], "C") {
			phase = Holding
		}
		state, history = &plan.Next, history+steps[i+1]+" "
		state.Answered(index)
		state.Replied(items(steps[i+1]), phase, fmt.Sprint("id", i/2))
	}
	return state, history
}

// describe words a decision: the move, the prompts kept and what is told.
func describe(plan *Plan, err error) string {
	if err != nil {
		f := turn.AsFailure(err, turn.ErrTemporary)
		return strings.TrimPrefix(string(f.Code)+" "+string(f.Reason), string(turn.Refused)+" ")
	}
	words := []string{[]string{Seed: "seed", Prompt: "prompt", Deliver: "deliver", Acknowledge: "acknowledge"}[plan.Move], fmt.Sprint(plan.Next.Prompts)}
	if plan.Carry != nil {
		words[0] += "+carry"
	}
	for _, it := range plan.Items() {
		words = append(words, it.Text())
		if it.Kind == turn.Call {
			words[len(words)-1] = "C" + it.CallID
		}
	}
	return strings.Join(words, " ")
}

func TestTheContinuationTable(t *testing.T) {
	const same = ""
	for _, test := range []struct{ name, before, request, strict, resumable string }{
		{"a first request", "", "U1 D1 U2", "seed 0 U1 D1 U2", same},
		{"no user message", "", "", "invalid_request ", same},
		{"a history with no session", "", "U1 A1 U2", "session_missing", "seed+carry 0 U1 A1 U2"},
		{"a second turn", "U1|A1", "U1 A1 D1 U2", "prompt 1 D1 U2", same},
		{"reasoning left out", "U1|R1 A1", "U1 A1 U2", "prompt 1 U2", same},
		{"reasoning that we never sent", "U1|A1", "U1 R9 A1 U2", "prompt 1 U2", same},
		{"results in any order", "U1|C1 C2", "U1 C1 C2 O2 O1 D1", "deliver 1 O2 O1 D1", same},
		{"a result missing", "U1|C1 C2", "U1 C1 C2 O1", "unexpected_tail", same},
		{"a result twice", "U1|C1", "U1 C1 O1 O1", "unexpected_tail", "deliver 1 O1 O1"},
		{"an unknown result", "U1|C1", "U1 C1 O1 O7", "unexpected_tail", "deliver 1 O1 O7"},
		{"a result after a finished turn", "U1|A1", "U1 A1 O1", "unexpected_tail", "prompt 1 O1"},
		{"a message in place of a result", "U1|C1", "U1 C1 U2", "unexpected_tail", "prompt 1 U2"},
		{"a message after the results", "U1|C1", "U1 C1 O1 U2", "unexpected_tail", "deliver 1 O1 U2"},
		{"a developer message alone", "U1|A1", "U1 A1 D1", "prompt 1 D1", same},
		{"items that we never sent", "U1|A1", "U1 A1 U2 A9 U3", "unexpected_tail", "prompt+carry 1 U2 A9 U3"},
		{"nothing new", "U1|A1", "U1 A1", "unexpected_tail", "acknowledge 1"},
		{"the first request again", "U1|A1", "U1", "prefix_diverged", "prompt 0 U1"},
		{"a lost reply after a result", "U1|C1|O1|A1", "U1 C1 O1", "prefix_diverged", "prompt 1"},
		{"lost calls", "U1|C1|O1|C2", "U1 C1 O1", "prefix_diverged", "deliver 1"},
		{"half of a batch lost", "U1|C1 C2", "U1 C1 O1", "prefix_diverged", "deliver 1 O1"},
		{"an edit", "U1|A1|U2 U3|A2", "U1 A1 U2 U4", "prefix_diverged", "prompt 1 U2 U4"},
		{"an edit of a steer", "U1|C1|O1|C2|O2 U2|C3|O3|A1", "U1 C1 O1 C2 O2 U3", "prefix_diverged", "prompt 1 C2 O2 U3"},
		{"an edit that keeps later replies", "U1|A1|U2|A2", "U9 A1 U2 A2 U3", "prefix_diverged", "seed+carry 0 U9 A1 U2 A2 U3"},
		{"an edited reply", "U1|A1", "U1 A9 U2", "prefix_diverged", "seed+carry 0 U1 A9 U2"},
		{"a later reply edited", "U1|A1|U2|A2", "U1 A1 U2 A9 U3", "prefix_diverged", "prompt+carry 1 U2 A9 U3"},
		{"a result after each call", "U1|C1 C2", "U1 C1 O1 C2 O2", "deliver 1 O1 O2", same},
		{"the same, and a message", "U1|C1 C2 C3", "U1 C1 O1 C2 O2 C3 O3 U2", "unexpected_tail", "deliver 1 O1 O2 O3 U2"},
		{"a step that is told again", "U1|A1 C1|O1 U2|A2", "U1 A1 C1 O1 U3", "prefix_diverged", "prompt 1 A1 C1 O1 U3"},
		{"an old step again", "U1|C1|O1|C2|O2|A1", "U1 C1 O1", "prefix_diverged", same},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.resumable == same {
				test.resumable = test.strict
			}
			state, _ := played(t, test.before)
			for rules, want := range map[Rules]string{Strict: test.strict, Resumable: test.resumable} {
				plan, err := Decide(situation(rules, state), request(test.request, new(int)))
				if got := describe(plan, err); got != want {
					t.Errorf("rules %d: got %q, want %q", rules, got, want)
				}
				if err != nil && rules == Resumable && strings.Contains(err.Error(), "new conversation") {
					t.Errorf("a dead end: %v", err)
				}
			}
		})
	}
}

// conversation draws a script for played that Strict allows.
func conversation(t *rapid.T) string {
	script, open, serial := "", []string(nil), 0
	next := func(kind string) string { serial++; return fmt.Sprint(kind, serial, " ") }
	for range rapid.IntRange(1, 12).Draw(t, "steps") {
		for _, call := range rapid.Permutation(open).Draw(t, "order") {
			script += "O" + call[1:]
		}
		if open == nil {
			script += next("U")
		}
		script, open = script+"|"+next("R")+next("A"), nil
		for range rapid.IntRange(0, 3).Draw(t, "calls") {
			open = append(open, next("C"))
		}
		script += strings.Join(open, "") + "|"
	}
	return strings.TrimSuffix(script, "|")
}

// nextStep is the tail that continues a state.
func nextStep(state *State) string {
	if len(state.Pending) == 0 {
		return "U999"
	}
	return "O" + strings.Join(state.Pending, " O")
}

func check(t *testing.T, property func(*rapid.T)) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == seed.DefValue {
		_ = seed.Value.Set("1")
	}
	rapid.Check(t, property)
}

func TestAContinuationTellsAndDecodesOnlyWhatIsNew(t *testing.T) {
	check(t, func(t *rapid.T) {
		script := conversation(t)
		state, history := played(t, script)
		tail, decoded := nextStep(state), 0
		plan, err := Decide(situation(Strict, state), request(history+tail, &decoded))
		if got := describe(plan, err); strings.Join(strings.Fields(got)[2:], " ") != tail {
			t.Fatalf("got %q, want %q told", got, tail)
		}
		// Our last response is decoded once, to learn the bytes that it comes back as.
		if want := len(strings.Fields(script[strings.LastIndex(script, "|")+1:] + tail)); decoded != want {
			t.Fatalf("%d items were decoded, want %d", decoded, want)
		}
	})
}

func TestAnyChangeToAHistoryIsRefusedAndLeavesTheStateAlone(t *testing.T) {
	check(t, func(t *rapid.T) {
		state, history := played(t, conversation(t))
		before, _ := json.Marshal(state)
		words := slices.DeleteFunc(strings.Fields(history), func(word string) bool { return word[0] == 'R' })
		switch at := rapid.IntRange(0, len(words)-1).Draw(t, "at"); rapid.IntRange(0, 2).Draw(t, "change") {
		case 0:
			words[at] += "0000"
		case 1:
			words = slices.Delete(words, at, at+1)
		default:
			words = slices.Insert(words, at, "U777")
		}
		if plan, err := Decide(situation(Strict, state), request(strings.Join(words, " ")+" "+nextStep(state), new(int))); err == nil {
			t.Fatalf("%v was taken as %s", words, describe(plan, nil))
		}
		if after, _ := json.Marshal(state); string(after) != string(before) {
			t.Fatalf("the state changed")
		}
	})
}

func TestASavedStateDecidesAlikeAndHoldsNoContent(t *testing.T) {
	check(t, func(t *rapid.T) {
		state, history := played(t, conversation(t))
		saved, _ := json.Marshal(state)
		if strings.Contains(string(saved), `"U1"`) {
			t.Fatalf("content in %s", saved)
		}
		loaded := new(State)
		if err := json.Unmarshal(saved, loaded); err != nil {
			t.Fatal(err)
		}
		history += nextStep(state)
		want := describe(Decide(situation(Resumable, state), request(history, new(int))))
		if got := describe(Decide(situation(Resumable, loaded), request(history, new(int)))); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
