package continuity

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"gateway/engine/turn"
)

// A model is a CLI's history at its simplest: prompts, each a list of entries.
type model [][]entry

// An entry is a message, a result, or one reply of the model's with its id.
type entry struct {
	words []string
	id    string
}

// follow does what a session does with a plan.
func (m model) follow(plan *Plan) model {
	var told []string
	for _, it := range plan.Items() {
		told = append(told, it.Text())
		if it.Kind == turn.Call {
			told[len(told)-1] = "C" + it.CallID
		}
	}
	m = slices.Clone(m[:plan.Next.Prompts]).cut(plan.Cut)
	if plan.Move != Deliver {
		m = append(m, nil)
	}
	return m.add(entry{words: told})
}

func (m model) cut(step *Step) model {
	if step != nil {
		m[step.Prompt] = m[step.Prompt][:slices.IndexFunc(m[step.Prompt], func(e entry) bool { return e.id == step.Call })]
	}
	return m
}

func (m model) add(e entry) model {
	m[len(m)-1] = append(slices.Clip(m[len(m)-1]), e)
	return m
}

func (m model) words() (all []string) {
	for _, e := range slices.Concat(m...) {
		all = append(all, e.words...)
	}
	return all
}

func (m model) transcript() Transcript {
	t := Transcript{map[int]bool{}, map[int]bool{}, map[int]bool{}, map[string]bool{}}
	for i, prompt := range m {
		t.Prompts[i] = true
		for _, e := range prompt {
			if e.id != "" {
				t.Answered[i], t.Calls[e.id], t.Finished[i] = true, true, e.words[len(e.words)-1][0] != 'C'
			}
		}
	}
	return t
}

// A trip is one conversation of a caller's with that model.
type trip struct {
	*rapid.T
	state   *State
	parent  *State
	cli     model
	history []string
	serial  int
}

func (r *trip) word(kind string) string {
	r.serial++
	return fmt.Sprint(kind, r.serial)
}

func (r *trip) answerCalls() {
	for _, word := range r.history {
		if result := "O" + word[1:]; word[0] == 'C' && !slices.Contains(r.history, result) {
			r.history = append(r.history, result)
		}
	}
}

// ask sends the history, checks what the model then holds, and has it reply.
func (r *trip) ask(mayCarry bool) {
	s := Situation{Rules: Resumable, State: r.state, Parent: r.parent, Granted: true}
	s.ParentWorking = r.parent != nil && r.parent.Phase == Holding
	plan, err := Decide(s, request(strings.Join(r.history, " "), new(int)))
	if err != nil || plan.Carry != nil && !mayCarry {
		r.Fatalf("%v gave %s", r.history, describe(plan, err))
	}
	r.cli, r.state, r.parent = r.cli.follow(plan), &plan.Next, nil
	if diff := cmp.Diff(r.history, r.cli.words()); diff != "" {
		r.Fatalf("after %s, the caller (-) and the model (+) differ:\n%s", describe(plan, nil), diff)
	}
	reply, phase, id := []string{r.word("A")}, Idle, r.word("id")
	for range rapid.IntRange(0, 2).Draw(r.T, "calls") {
		reply, phase = append(reply, r.word("C")), Holding
	}
	r.state.Answered(len(r.cli) - 1)
	r.state.Replied(items(strings.Join(reply, " ")), phase, id)
	r.cli, r.history = r.cli.add(entry{reply, id}), append(r.history, reply...)
}

func (r *trip) say(mayCarry bool) {
	r.answerCalls()
	r.history = append(r.history, r.word("U"))
	r.ask(mayCarry)
}

// takeBack drops the history from one of the user's messages on.
func (r *trip) takeBack() {
	at := rapid.IntRange(0, len(r.history)-1).Draw(r.T, "at")
	for r.history[at][0] != 'U' {
		at--
	}
	r.history = slices.Clip(r.history[:at])
}

// kill loses the last entries of the newest prompt, as a CLI that lags does.
func (r *trip) kill() {
	newest := len(r.cli) - 1
	kept := rapid.IntRange(0, len(r.cli[newest])).Draw(r.T, "kept")
	if r.cli[newest] = r.cli[newest][:kept]; kept == 0 {
		r.cli = r.cli[:newest]
	}
	r.state.Cooled()
	if !r.cli.transcript().Holds(r.state) {
		r.Fatalf("the transcript was given up")
	}
	cut, _ := r.state.FallBack(r.cli.transcript())
	r.cli = r.cli.cut(cut)
}

func TestWhateverHappensTheModelHoldsTheCallersHistoryOnce(t *testing.T) {
	check(t, func(t *rapid.T) {
		r := &trip{T: t, state: new(State)}
		r.say(false)
		t.Repeat(map[string]func(*rapid.T){
			"message": func(*rapid.T) { r.say(false) },
			"results": func(t *rapid.T) {
				if r.state.Phase != Holding {
					t.Skip()
				}
				r.answerCalls()
				r.ask(false)
			},
			"edit":    func(*rapid.T) { r.takeBack(); r.say(false) },
			"restart": func(*rapid.T) { r.state.Cooled() },
			"kill":    func(*rapid.T) { r.kill(); r.say(false) },
			"fork":    func(*rapid.T) { r.parent, r.state = r.state, new(State); r.say(false) },
			"forget":  func(*rapid.T) { r.state = new(State); r.say(true) },
			"elsewhere": func(*rapid.T) {
				r.answerCalls()
				r.history = append(r.history, r.word("U"), r.word("A"))
				r.say(true)
			},
		})
	})
}
