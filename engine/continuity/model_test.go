package continuity

import (
	"errors"
	"fmt"
	"maps"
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

	// plain is set for a client that rewrites its history, and trailer if it ends each request with context.
	plain, trailer bool

	message   string // the user's latest words
	sent      int    // how much of the history the last request had
	rewritten bool   // the client has changed old items since the last reply
	lostReply bool   // the model may hold a reply that the client never got

	// The brakes, as the manual has them.
	stopped      bool
	steps, limit int
	shown        *Stop
	carried      bool // a history has been carried over for this message
}

// pruned ends the word of a result whose text the client has cleared.
const pruned = "-"

func (r *trip) word(kind string) string {
	r.serial++
	return fmt.Sprint(kind, r.serial)
}

func (r *trip) answerCalls() {
	for _, word := range r.history {
		if result := "O" + word[1:]; word[0] == 'C' && !slices.Contains(r.history, result) && !slices.Contains(r.history, result+pruned) {
			r.history = append(r.history, result)
		}
	}
}

// ask sends the history. Only a new message may lift a brake or reset the count of
// steps, and one always must.
func (r *trip) ask(isNew, mayCarry bool) {
	if isNew {
		r.stopped, r.steps, r.carried = false, 0, false
	}
	req := r.request()
	r.sent = len(r.history)
	plan, err := r.decide(req)
	if brake := r.brake(); brake != nil {
		if !errors.Is(err, brake) {
			r.Fatalf("%v gave %s, want %s", r.history, describe(plan, err), brake.Code)
		}
		r.shown = StopOf(req, r.shown)
		return
	}
	if err != nil || plan.Carry != nil && !mayCarry && !r.rewritten {
		r.Fatalf("%v gave %s", r.history, describe(plan, err))
	}
	if plan.Next.Stopped || plan.Next.Calls != r.steps {
		r.Fatalf("%v left Stopped %t and %d steps, want %d", r.history, plan.Next.Stopped, plan.Next.Calls, r.steps)
	}
	r.serve(plan)
}

// tagged parts a message's word from a block of context beside it.
const tagged = "+"

func (r *trip) request() *turn.Request {
	words := strings.Join(r.history, " ")
	if r.trailer {
		words += " U" + r.word(tagged)
	}
	req := request(words, new(int))
	req.Traits.KeepsHistory = !r.plain
	req.History.Refine(func(it *turn.Item) {
		it.CallID = strings.TrimSuffix(it.CallID, pruned)
		if word, block, ok := strings.Cut(it.Text(), tagged); ok && word == "U" {
			it.Parts[0].Text, it.Cue, it.Loose = "<context>"+block+"</context>", turn.Automatic, true
		} else if ok {
			it.Parts[0].Text = word + "\n<context>" + block + "</context>"
		}
	})
	return req
}

// gists is a history without what a plain client may change.
func (r *trip) gists(history []string) (gists []string) {
	if !r.plain {
		return history
	}
	for _, word := range history {
		word, _ = turn.SplitContext(word)
		if word, _, _ = strings.Cut(strings.TrimSuffix(word, pruned), tagged); word != "" {
			gists = append(gists, word)
		}
	}
	return gists
}

func (r *trip) brake() *turn.Failure {
	switch {
	case r.stopped:
		return turn.ErrStopped
	case r.limit > 0 && r.steps >= r.limit:
		return turn.ErrStepLimit
	default:
		return nil
	}
}

// decide gives consent when it is asked for. Without that, a history may be carried over
// once for each message.
func (r *trip) decide(req *turn.Request) (*Plan, error) {
	s := situation(Resumable, r.state)
	s.Parent, s.ParentWorking = r.parent, r.parent != nil && r.parent.Phase == Holding
	s.StepLimit, s.Shown, s.Free = r.limit, r.shown, 1_000_000
	plan, err := Decide(s, req)
	if s.Granted = turn.AsFailure(err, turn.ErrBug).CarryOverTokens > 0; s.Granted {
		plan, err = Decide(s, req)
	}
	if err == nil && plan.Carry != nil {
		if s.Granted != r.carried {
			r.Fatalf("%v: consent was asked for: %t; carried over already: %t", r.history, s.Granted, r.carried)
		}
		r.carried = true
	}
	return plan, err
}

// serve checks what the model holds after a plan, and has it reply.
func (r *trip) serve(plan *Plan) {
	r.cli, r.state, r.parent = r.cli.follow(plan), &plan.Next, nil
	r.shown, r.rewritten, r.lostReply = nil, false, r.lostReply && plan.Next.Prompts > 0
	if diff := cmp.Diff(r.gists(r.history), r.gists(r.cli.words())); diff != "" && !r.lostReply {
		r.Fatalf("after %s, the caller (-) and the model (+) differ:\n%s", describe(plan, nil), diff)
	}
	reply, phase, id := []string{r.word("A")}, Idle, r.word("id")
	for range rapid.IntRange(0, 2).Draw(r.T, "calls") {
		reply, phase = append(reply, r.word("C")), Holding
	}
	r.state.Answered(len(r.cli) - 1)
	r.state.Replied(items(strings.Join(reply, " ")), phase, id)
	r.state.Calls++
	r.steps++
	r.cli, r.history = r.cli.add(entry{reply, id}), append(r.history, reply...)
}

func (r *trip) say(mayCarry bool) {
	r.answerCalls()
	r.message = r.word("U")
	r.history = append(r.history, r.message)
	r.ask(true, mayCarry)
}

// repeat sends the last message's words again, which are new only as the answer to a brake.
func (r *trip) repeat() {
	r.answerCalls()
	r.history = append(r.history, r.message)
	r.ask(r.shown != nil && r.brake() != nil, false)
}

// retry sends the last request again, as a client does that was refused or got no reply.
func (r *trip) retry() {
	r.lostReply = r.lostReply || r.sent < len(r.history)
	r.history = slices.Clip(r.history[:r.sent])
	r.ask(false, false)
}

// findOld finds a word of a kind, other than the first word, that comes before the last
// reply that the client has sent back. It skips the move if there is none.
func (r *trip) findOld(t *rapid.T, kind byte) int {
	for i, word := range r.history[:r.sent] {
		old := slices.ContainsFunc(r.history[i:r.sent], func(later string) bool { return later[0] == 'A' })
		if old && i > 0 && word[0] == kind && !strings.HasSuffix(word, pruned) {
			return i
		}
	}
	t.SkipNow()
	return 0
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

type moves = map[string]func(*rapid.T)

// wander makes random moves: those of every client, and some of this one's own.
func (r *trip) wander(own moves) {
	maps.Copy(own, moves{
		"results": func(t *rapid.T) {
			if r.history[len(r.history)-1][0] != 'C' {
				t.Skip()
			}
			r.answerCalls()
			r.ask(false, false)
		},
		"message": func(*rapid.T) { r.say(false) },
		"edit":    func(*rapid.T) { r.takeBack(); r.say(false) },
		"restart": func(*rapid.T) { r.state.Cooled(); r.shown = nil },
		"kill":    func(*rapid.T) { r.kill(); r.say(false) },
		"fork":    func(*rapid.T) { r.parent, r.state = r.state, new(State); r.say(false) },
		"end":     func(*rapid.T) { r.state.Cooled(); r.state.Stopped, r.stopped = true, true },
		"limit":   func(t *rapid.T) { r.limit = rapid.IntRange(0, 4).Draw(t, "limit") },
		"retry":   func(*rapid.T) { r.retry() },
	})
	r.Repeat(own)
}

func TestWhateverHappensTheModelHoldsTheHistoryOnceAndOnlyAMessageAllowsSpending(t *testing.T) {
	check(t, func(t *rapid.T) {
		r := &trip{T: t, state: new(State)}
		r.say(false)
		r.wander(moves{
			"forget": func(*rapid.T) { r.state = new(State); r.say(true) },
			"elsewhere": func(*rapid.T) {
				r.answerCalls()
				r.history = append(r.history, r.word("U"), r.word("A"))
				r.say(true)
			},
			"repeat": func(*rapid.T) { r.repeat() },
			"prune":  func(t *rapid.T) { r.history[r.findOld(t, 'O')] += pruned; r.rewritten = true },
			"drop": func(t *rapid.T) {
				second := r.findOld(t, 'U')
				r.history, r.sent, r.rewritten = r.history[second:], r.sent-second, true
			},
		})
	})
}

// compact puts a summary in the place of all before one of the model's replies.
func (r *trip) compact(t *rapid.T) {
	at := rapid.IntRange(0, len(r.history)-1).Draw(t, "at")
	if at < 3 || r.history[at][0] != 'A' || r.sent >= len(r.history) || r.lostReply {
		t.SkipNow()
	}
	r.history = slices.Concat([]string{r.word("U")}, r.history[at:])
	r.say(false)
	r.carried = true
}

func TestNoRewriteOfAHistoryCostsACarryOverOrLiftsABrake(t *testing.T) {
	check(t, func(t *rapid.T) {
		r := &trip{T: t, state: new(State), plain: true, trailer: rapid.Bool().Draw(t, "trailer")}
		r.say(false)
		retag := func(at int) {
			r.history[at], _, _ = strings.Cut(r.history[at], tagged)
			if rapid.Bool().Draw(t, "tag") {
				r.history[at] += r.word(tagged)
			}
		}
		r.wander(moves{
			"blank":   func(t *rapid.T) { r.history[r.findOld(t, 'O')] += pruned },
			"compact": r.compact,
			"retag": func(t *rapid.T) {
				if at := rapid.IntRange(0, len(r.history)-1).Draw(t, "at"); r.history[at][0] == 'U' {
					retag(at)
				}
			},
		})
	})
}
