package engine_test

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
	"gateway/engine/session"
	"gateway/engine/turn"
)

// TestTheModelHearsEverythingOnce plays random sequences of what Codex does,
// with failures and restarts among them. Each time the model answers, it must
// have heard every message and result of the history once and in order, and
// nothing that was edited away. No request is refused, and a history is carried
// over only where no session can hold it. `make soak` runs it for longer.
func TestTheModelHearsEverythingOnce(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "6", "rapid.steps": "25", "rapid.shrinktime": "5s"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			_ = f.Value.Set(value)
		}
	}
	play := func(grok string) func(*rapid.T) {
		return func(t *rapid.T) {
			w := newWorld(t, setup{grok: grok, sessions: `"mode": "resumable", "max": 16`})
			c := &codex{world: w, chat: w.chat(), seedsAllowed: 1, calls: map[string]bool{}}
			t.Repeat(rapid.StateMachineActions(c))
			c.ask(t, []scripted.Step{text("last")})
		}
	}
	t.Run("fake", rapid.MakeCheck(play("")))
	t.Run("real", func(t *testing.T) {
		rapid.Check(t, play(groktest.RealGrok(t)))
	})
}

// A codex behaves as Codex does. Each of its exported methods is one action.
type codex struct {
	*world
	chat           *groktest.Chat
	serial         int
	removed        []string
	calls          map[string]bool
	seedsAllowed   int
	carriesAllowed int64
	answered       bool // the model has replied since the history was last replaced
}

func (c *codex) mark() string {
	c.serial++
	return fmt.Sprintf("«%d»", c.serial)
}

func markOf(it groktest.Item) string {
	if parts := slices.Concat(it.Content, it.Output); len(parts) > 0 && strings.HasPrefix(*parts[0].Text, "«") {
		return *parts[0].Text
	}
	return ""
}

// extend adds the results of any open calls, and perhaps more.
func (c *codex) extend(t *rapid.T) {
	history := c.chat.History
	for i := len(history) - 1; history[i].Type != "function_call_output" && history[i].Role != "user" && i > 0; i-- {
		if history[i].Type == "function_call" {
			c.chat.History = slices.Insert(c.chat.History, len(history), result(history[i], c.mark()))
		}
	}
	if rapid.Bool().Draw(t, "developer") && len(history) > 1 {
		c.chat.History = append(c.chat.History, groktest.Message("developer", c.mark()))
	}
	onlyResults := len(c.chat.History) > len(history) && c.chat.History[len(history)].CallID != ""
	retrying := history[len(history)-1].Role == "user"
	if !onlyResults && !retrying || rapid.Bool().Draw(t, "message") {
		c.chat.History = append(c.chat.History, user(c.mark()))
	}
}

// script makes the model give one reply to whatever it is asked, and tags it so
// that the model call behind a response can be found.
func (c *codex) script(reply []scripted.Step) (heard func() *scripted.Request) {
	var (
		mu   sync.Mutex
		last *scripted.Request
	)
	c.backend.Otherwise(func(r *scripted.Request) []scripted.Step {
		mu.Lock()
		defer mu.Unlock()
		last = r
		return reply
	})
	return func() *scripted.Request {
		mu.Lock()
		defer mu.Unlock()
		return last
	}
}

func (c *codex) ask(t *rapid.T, reply []scripted.Step) *groktest.Reply {
	c.extend(t)
	return c.send(t, c.chat, reply)
}

func (c *codex) send(t *rapid.T, chat *groktest.Chat, reply []scripted.Step) *groktest.Reply {
	heard, history := c.script(reply), slices.Clone(chat.History)
	got := c.say(chat)
	for _, call := range got.Calls() {
		if c.calls[call.Arguments] {
			t.Fatalf("the call %s was reported twice", call.Arguments)
		}
		c.calls[call.Arguments] = true
	}
	c.answered = true
	c.verify(t, heard().Text(), history)
	return got
}

func (c *codex) verify(t *rapid.T, heard string, history []groktest.Item) {
	floor, newest := 0, 0
	for _, it := range history {
		mark := markOf(it)
		if mark == "" {
			continue
		}
		// The results of one batch go in the order that they complete, and what
		// rides on one of them goes with it.
		if it.Role == "user" {
			floor = newest
		}
		at := strings.Index(heard, mark)
		if strings.Count(heard, mark) != 1 || at < floor {
			t.Fatalf("%s must be heard once and in order:\n%s", mark, heard)
		}
		newest = max(newest, at)
		if it.Role == "user" {
			floor = at
		}
	}
	for _, mark := range c.removed {
		if strings.Contains(heard, mark) {
			t.Fatalf("%s was edited away:\n%s", mark, heard)
		}
	}
}

func (c *codex) Check(t *rapid.T) {
	if c.backend.Seeds() > c.seedsAllowed {
		t.Fatalf("%d seeds, where %d are allowed", c.backend.Seeds(), c.seedsAllowed)
	}
	if carried := ask(c.world, control.GetUsage, control.UsageQuery{}).Total.CarryOvers; carried > c.carriesAllowed {
		t.Fatalf("%d histories were carried over, where %d had no other way", carried, c.carriesAllowed)
	}
}

func (c *codex) someCalls(t *rapid.T) []scripted.Step {
	reply := steps(scripted.Thought("hm"))
	for range rapid.IntRange(1, 3).Draw(t, "calls") {
		c.serial++
		reply = append(reply, scripted.Use("echo", `{"n":`+strconv.Itoa(c.serial)+`}`))
	}
	return reply
}

func (c *codex) GetAnAnswer(t *rapid.T)  { c.ask(t, steps(scripted.Thought("hm"), text("answer"))) }
func (c *codex) GetCalls(t *rapid.T)     { c.ask(t, c.someCalls(t)) }
func (c *codex) GetMoreCalls(t *rapid.T) { c.GetCalls(t) }

// ReadManyPages stops just before or after a clearing, which the next action may so meet.
func (c *codex) ReadManyPages(t *rapid.T) {
	billed := func() []scripted.Step {
		c.serial++
		return steps(scripted.Use("echo", `{"n":`+strconv.Itoa(c.serial)+`}`), scripted.Bill(scripted.Usage{Input: 50_000}))
	}
	c.ask(t, billed())
	for range rapid.IntRange(15, 19).Draw(t, "pages") {
		c.chat.History = append(c.chat.History, result(lastCall(c.chat), tokens(1000)))
		c.send(t, c.chat, billed())
	}
}

func (c *codex) LoseTheEndOfAReply(t *rapid.T) {
	reply := c.ask(t, append(steps(text("first")), c.someCalls(t)...))
	c.chat.History = c.chat.History[:len(c.chat.History)-rapid.IntRange(1, len(reply.Items)).Draw(t, "lost")]
}

// suffer sends a request that does not complete.
func (c *codex) suffer(ctx context.Context, t *rapid.T, reply ...scripted.Step) {
	c.extend(t)
	c.script(reply)
	if got, _ := c.chat.Say(ctx); got.Status == 400 {
		t.Fatalf("refused: %+v", got.Error)
	}
	c.chat.OnDelta = nil
}

func (c *codex) MeetAnError(t *rapid.T) {
	c.suffer(c.Context(), t, rapid.SampledFrom([][]scripted.Step{
		{scripted.Reject(500, "no")}, {scripted.Reject(429, "no")}, {scripted.Thought("hm"), text("half"), scripted.Drop()},
	}).Draw(t, "error")...)
}

func (c *codex) PressEscape(t *rapid.T) {
	ctx, escape := context.WithCancel(c.Context())
	defer escape()
	switch rapid.SampledFrom([]string{"at once", "before output", "in text"}).Draw(t, "when") {
	case "at once":
		if !c.answered { // a session that was never prompted is no seed, and is not counted
			t.Skip()
		}
		defer time.AfterFunc(time.Duration(rapid.IntRange(0, 8000).Draw(t, "µs"))*time.Microsecond, escape).Stop()
		c.suffer(ctx, t, scripted.Hang())
		c.await("the end of the request", func(p control.Provider) bool {
			return !slices.ContainsFunc(p.Sessions, func(s control.Session) bool { return s.State == turn.Thinking })
		})
	case "before output":
		c.suffer(ctx, t, scripted.Do(escape), scripted.Hang())
	default:
		c.chat.OnDelta = func(string) { escape() }
		c.suffer(ctx, t, scripted.Thought("hm"), text("half"), scripted.Hang())
	}
}

func (c *codex) LoseTheCLI(t *rapid.T) {
	c.suffer(c.Context(), t, scripted.Do(c.killCLIs), scripted.Hang())
	c.awaitSessions(0)
}

func (c *codex) Pause(t *rapid.T) {
	pauses[rapid.SampledFrom([]string{"parked", "restarted"}).Draw(t, "pause")](c.world)
}

func (c *codex) Sleep(*rapid.T) {
	c.gateway.Retime(func(s *session.Settings) { s.Sleep = 0 })
	c.await("every idle session asleep", func(p control.Provider) bool {
		return p.Capacity.Live == len(slices.DeleteFunc(p.Sessions, func(s control.Session) bool { return s.State == turn.Idle }))
	})
	c.must(c.gateway.Reload())
}

// speak has the user send a message, whatever came before.
func (c *codex) speak(t *rapid.T) {
	c.extend(t)
	c.chat.History = append(c.chat.History, user(c.mark()))
	c.send(t, c.chat, steps(text("answer")))
}

func (c *codex) BeForgotten(t *rapid.T) {
	ask(c.world, control.Forget, "")
	c.seedsAllowed, c.carriesAllowed = c.seedsAllowed+1, c.carriesAllowed+1
	c.speak(t)
}

func (c *codex) BeEnded(t *rapid.T) {
	for _, s := range c.status().Sessions {
		ask(c.world, control.EndSession, s.ID)
	}
	c.speak(t)
}

func (c *codex) TakeATurnElsewhere(t *rapid.T) {
	c.speak(t)
	c.chat.History = append(c.chat.History, user(c.mark()), groktest.Message("assistant", c.mark()))
	c.carriesAllowed++
	c.speak(t)
}

// BeKilledInAStep leaves a result straight after each call.
func (c *codex) BeKilledInAStep(t *rapid.T) {
	calls := c.ask(t, c.someCalls(t)).Calls()
	c.chat.History = c.chat.History[:len(c.chat.History)-len(calls)]
	for _, call := range calls {
		c.chat.History = append(c.chat.History, call, result(call, "aborted"))
	}
	c.speak(t)
}

func (c *codex) HitTheOutputLimit(t *rapid.T) {
	c.suffer(c.Context(), t, text(c.mark()), scripted.Truncate())
	c.speak(t)
}

func (c *codex) ChangeTheSetup(t *rapid.T) {
	switch rapid.IntRange(0, 2).Draw(t, "what") {
	case 0:
		c.chat.Effort = rapid.SampledFrom([]string{"", "low", "medium"}).Draw(t, "effort")
	case 1:
		c.chat.Model = rapid.SampledFrom([]string{groktest.Model, "grok/grok-4.7-fast"}).Draw(t, "model")
	default:
		c.chat.Tools = append(c.chat.Tools, groktest.Function(fmt.Sprint("late", len(c.chat.Tools))))
	}
}

// replace puts a shorter history in place of the current one.
func (c *codex) replace(history []groktest.Item) {
	for _, it := range c.chat.History {
		if mark := markOf(it); mark != "" && !slices.ContainsFunc(history, func(kept groktest.Item) bool { return markOf(kept) == mark }) {
			c.removed = append(c.removed, mark)
		}
	}
	c.chat.History = history
}

func (c *codex) Edit(t *rapid.T) {
	var messages []int
	for i, it := range c.chat.History {
		if it.Role == "user" {
			messages = append(messages, i)
		}
	}
	if len(messages) == 0 {
		t.Skip()
	}
	c.replace(append(slices.Clone(c.chat.History[:rapid.SampledFrom(messages).Draw(t, "from")]), user(c.mark())))
}

func (c *codex) Review(t *rapid.T) {
	c.GetAnAnswer(t)
	c.chat.History = append(c.chat.History, user("<user_action>"), groktest.Message("assistant", c.mark()))
}

func (c *codex) Fork(t *rapid.T) {
	c.ask(t, rapid.SampledFrom([][]scripted.Step{{text("answer")}, c.someCalls(t)}).Draw(t, "reply"))
	c.chat = forkOf(c.chat)
	c.seedsAllowed++
	c.GetAnAnswer(t)
}

func (c *codex) Compact(t *rapid.T) {
	if !c.answered {
		t.Skip()
	}
	c.extend(t)
	summarising := c.chat.With(compaction)
	summarising.History = append(summarising.History, user("Summarise."))
	c.send(t, summarising, steps(text("summary")))
	c.replace(append(slices.DeleteFunc(slices.Clone(c.chat.History), func(it groktest.Item) bool {
		return it.Role != "user" && *slices.Concat(it.Content, user("").Content)[0].Text != "Be brief."
	}), user(c.mark())))
	c.seedsAllowed++
	c.answered = false
}
