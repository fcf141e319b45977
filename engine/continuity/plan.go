package continuity

import (
	"cmp"
	"slices"

	"gateway/engine/turn"
)

// Move is how a request reaches the model.
type Move uint8

// The moves.
const (
	// Seed opens a new CLI session with its first prompt.
	Seed Move = iota + 1
	// Prompt sends a new prompt, once any prompt still open is cancelled and
	// the CLI's history is cut back to Next.Prompts.
	Prompt
	// Deliver answers the calls that the CLI is holding.
	Deliver
	// Acknowledge has nothing to do: the caller already holds the whole reply.
	Acknowledge
)

// A Plan is what to do for one request.
type Plan struct {
	Move Move
	// Launch is set when the move needs a new CLI process, and Reinstruct
	// when that process needs a new system prompt.
	Launch, Reinstruct bool
	// Cut is set when the last standing prompt must be cut short at a step.
	Cut *Step
	// Tell is what the model has yet to see, in order.
	Tell []Told
	// Announce names the tools that the model has yet to hear of.
	Announce []turn.ToolName
	// Next is the state once the move is under way.
	Next State
}

// Told is an item with the index of its mark in Plan.Next.
type Told struct {
	turn.Item
	Mark int
}

// Items returns what the plan tells, without the marks.
func (p *Plan) Items() []turn.Item {
	items := make([]turn.Item, len(p.Tell))
	for i, t := range p.Tell {
		items[i] = t.Item
	}
	return items
}

// Rules is the set of moves that a conversation may make.
type Rules uint8

const (
	// Strict allows only the results of the held calls, or new messages after
	// a finished turn.
	Strict Rules = iota
	// Resumable also allows whatever the CLI can do without a second seed.
	Resumable
	// forking is Resumable for a history that was copied from another
	// conversation, perhaps without its tool steps.
	forking
)

// Decide plans a request against a state, which it leaves untouched. Its
// error is a *turn.Failure.
func Decide(rules Rules, state *State, req *turn.Request) (*Plan, error) {
	plan, err := decide(rules, state, req)
	if err != nil && rules == Strict && state.Started() {
		if _, otherwise := decide(Resumable, state, req); otherwise == nil {
			return nil, turn.AsFailure(err, turn.InvalidRequest).Avoidable()
		}
	}
	return plan, err
}

// Fork plans the first request of a conversation that starts from a copy of
// its parent's session. Running says that the parent is in mid-turn.
func Fork(parent *State, running bool, req *turn.Request) (*Plan, error) {
	copied := *parent
	copied.warm, copied.Stopped = false, false
	copied.Released()
	limit := parent.end()
	if running && len(parent.Steps) > 0 { // the copy may catch whatever follows its latest step
		limit = parent.beforeStep(len(parent.Steps))
	}
	plan, err := (&planner{rules: forking, state: &copied, req: req, limit: limit}).decide()
	nowhereToCut := err == nil && plan.Cut != nil && plan.Cut.Call == ""
	refused := err != nil && turn.AsFailure(err, turn.InvalidRequest).Code == turn.Refused
	if nowhereToCut || refused {
		return nil, turn.Refuse(turn.SessionMissing)
	}
	return plan, err
}

// A planner holds one decision's working.
type planner struct {
	rules   Rules
	state   *State
	req     *turn.Request
	limit   point // nothing after it is kept
	setup   Setup
	raw     rawSetup
	history turn.History // the request's, after its instructions
	alignment
}

func decide(rules Rules, state *State, req *turn.Request) (*Plan, error) {
	return (&planner{rules: rules, state: state, req: req, limit: state.end()}).decide()
}

func (p *planner) decide() (*Plan, error) {
	state, req := p.state, p.req
	var err error
	if p.setup, p.raw, err = state.setupOf(req); err != nil {
		return nil, err
	}
	p.history = req.History[len(p.raw.messages):]

	if stopped, err := p.staysStopped(); stopped || err != nil {
		return nil, cmp.Or(err, error(turn.Fail(turn.Stopped)))
	}
	// After a compaction the caller's history is messages alone, as at the start.
	if !state.Started() || state.Phase == Summarised && req.Purpose != turn.Compaction {
		standalone, err := p.standalone()
		switch {
		case err != nil:
			return nil, err
		case standalone:
			return p.seed()
		case !state.Started():
			return nil, turn.Refuse(turn.SessionMissing)
		}
	}
	if p.rules == Strict && p.setup != state.Setup {
		return nil, turn.Refuse(turn.FingerprintChanged)
	}
	if p.alignment, err = align(state.Marks, p.history, p.optional()); err != nil {
		return nil, err
	}
	if cut, edited := p.firstEdit(); edited {
		return p.rewind(cut)
	}
	return p.extend()
}

// staysStopped reports whether a request comes from the work that the user
// ended, or from anything else but the user.
func (p *planner) staysStopped() (bool, error) {
	switch {
	case !p.state.Stopped:
		return false, nil
	case p.req.Turn != "" && !p.newTurn():
		return true, nil
	}
	a, err := align(p.state.Marks, p.history, p.optional())
	if len(a.tail) == 0 && len(p.history) > 0 && p.newTurn() { // the same words, sent afresh
		last, _ := p.history[len(p.history)-1].Get()
		a.tail = []turn.Item{last}
	}
	return !hasUser(a.tail) && !hasCue(a.tail, turn.Asked), err
}

// newTurn reports whether the caller says that the turn before is over.
func (p *planner) newTurn() bool { return p.req.Turn != "" && digest(p.req.Turn) != p.state.Turn }

// standalone reports whether the history holds nothing that a model has seen.
func (p *planner) standalone() (bool, error) {
	var previous turn.Item
	for i := range p.history {
		it, err := p.history[i].Get()
		if err != nil || !it.Kind.IsMessage() && (p.rules == Strict || !isReview(previous, it)) {
			return false, err
		}
		previous = it
	}
	return true, nil
}

// optional says which marks the caller's history may lack without having been
// edited.
func (p *planner) optional() func(int) bool {
	marks := p.state.Marks
	lastReply := len(marks)
	for lastReply > 0 && marks[lastReply-1].Kind.FromModel() {
		lastReply--
	}
	return func(i int) bool {
		switch m := marks[i]; {
		case m.Kind == turn.Reasoning || m.Prompt == owed || m.Prompt == neverTold:
			return true
		case p.rules == forking && m.Kind != turn.User:
			return true
		case i >= lastReply: // it may have been cut off on its way
			return p.rules != Strict || p.state.Phase == Unfinished
		default:
			return m.Aside
		}
	}
}

// firstEdit finds the latest point that holds nothing which the caller has since
// taken back.
func (p *planner) firstEdit() (keep point, edited bool) {
	optional, offset := p.optional(), len(p.state.Marks)-len(p.missing)
	keep = p.limit
	for i, m := range p.missing {
		// A request for a summary stays only if it shares a prompt with real work.
		ownPrompt := m.Aside && m.Prompt > max(p.lastMatched().Prompt, owed)
		if !optional(offset+i) || ownPrompt {
			keep, edited = keep.earlier(p.state.before(m)), true
		}
	}
	return keep, edited
}

func (p *planner) seed() (*Plan, error) {
	var err error
	if p.alignment, err = align(nil, p.history, nil); err != nil {
		return nil, err
	}
	if !hasNews(p.tail) {
		return nil, turn.Failf(turn.InvalidRequest, "The request is not valid: input has no user message.")
	}
	return p.plan(Seed, point{})
}

// rewind drops what the user edited away. What follows the edit must be new
// messages: anything else would be a history sent a second time.
func (p *planner) rewind(keep point) (*Plan, error) {
	endsInMessage := hasNews(p.tail) || p.lastMatched().Kind.IsMessage()
	switch {
	case p.rules == Strict:
		return nil, turn.Refuse(turn.PrefixDiverged)
	case hasHistory(p.tail, true) || !endsInMessage:
		return nil, ErrNoWayBack
	default:
		return p.plan(Prompt, keep)
	}
}

// ErrNoWayBack refuses an edit that the session cannot be rewound to.
var ErrNoWayBack = turn.Refuse(turn.PrefixDiverged).Saying(
	"This conversation's past has changed in a way that Grok's session cannot follow, as when an edit reaches back " +
		"before a compaction or a text-only model takes over from one with images, so start a new conversation.")

// extend plans a request that keeps the whole history and may add to it.
func (p *planner) extend() (*Plan, error) {
	switch reason, holding := p.checkTail(), p.state.Phase == Holding; {
	case reason != "":
		return nil, turn.Refuse(reason)
	case !hasNews(p.tail):
		return p.repeat()
	case holding && digestOptional(p.req.Schema) == p.state.Schema && !p.asksAnotherModel() && !p.abandonsTurn():
		return p.plan(Deliver, p.limit)
	case holding && p.rules == Strict: // a schema is fixed for the length of a prompt
		return nil, turn.Refuse(turn.FingerprintChanged)
	default:
		return p.plan(Prompt, p.limit)
	}
}

// abandonsTurn reports whether the user stopped the turn whose calls are held.
// What they say next needs a prompt of its own: the CLI adds to words in
// mid-turn that the model should finish what it was doing.
func (p *planner) abandonsTurn() bool {
	return p.rules != Strict && (hasCue(p.tail, turn.Abort) || p.newTurn() && p.state.Turn != Digest{})
}

// asksAnotherModel reports whether a new message comes with a new model or
// effort. It must not be answered by the old one, as the rest of a turn may be.
func (p *planner) asksAnotherModel() bool {
	was := p.state.Setup
	return hasUser(p.tail) && p.req.Purpose != turn.Compaction && (p.setup.Model != was.Model || p.setup.Effort != was.Effort)
}

// checkTail returns the reason to refuse what the request adds, if there is one.
func (p *planner) checkTail() turn.Reason {
	calls := p.openCalls()
	rest, ok := takeResults(p.tail, calls)
	replacesOurs := len(p.missing) > 0 && len(rest) > 0 && rest[0].Kind.FromModel()
	sharesNothing := p.lastMatched().Kind == 0 && hasHistory(rest, false)
	switch {
	case replacesOurs || sharesNothing:
		return turn.PrefixDiverged
	case !ok || hasOpenCall(rest) || p.rules == Strict && !p.strictlyContinues(withoutRemarks(p.tail, rest)):
		return turn.UnexpectedTail
	case len(calls) > 0 && p.req.Choice.Required && !hasUser(rest):
		return turn.ForcedChoice
	default:
		return ""
	}
}

// openCalls are the pending calls that the caller received.
func (p *planner) openCalls() []string {
	if len(p.state.Pending) == 0 {
		return nil
	}
	var calls []string
	for i := len(p.matched) - 1; i >= 0 && p.matched[i].Kind.FromModel(); i-- {
		if it, _ := p.history[i].Get(); it.Kind == turn.Call && slices.Contains(p.state.Pending, it.CallID) {
			calls = append(calls, it.CallID)
		}
	}
	return calls
}

// strictlyContinues checks the tail less its tool results. Context rides along
// with either kind of step.
func (p *planner) strictlyContinues(rest []turn.Item) bool {
	switch p.state.Phase {
	case Holding:
		return !hasHistory(rest, false) && !hasUser(rest)
	case Unfinished: // a retry after a failure may add nothing
		return !hasHistory(rest, false)
	default:
		return !hasHistory(rest, false) && hasNews(p.tail)
	}
}

// repeat plans a request that adds nothing: the caller did not get the end of
// the reply, or wants another.
func (p *planner) repeat() (*Plan, error) {
	last := p.lastMatched()
	switch {
	case p.rules != Strict && last.Kind.IsMessage() && last.Prompt >= 0 && p.onlyMessagesUnder(last.Prompt):
		return p.plan(Prompt, p.state.beforePrompt(last.Prompt)) // ask again, as if for the first time
	case p.state.Phase == Holding:
		return p.plan(Deliver, p.limit)
	case p.state.Phase != Unfinished && len(p.missing) == 0:
		return &Plan{Move: Acknowledge, Next: *p.state}, nil
	default:
		return p.plan(Prompt, p.limit)
	}
}

func (p *planner) onlyMessagesUnder(prompt int) bool {
	return !slices.ContainsFunc(p.matched, func(m Mark) bool {
		return m.Prompt >= prompt && !m.Kind.IsMessage() && m.Kind != turn.Reasoning
	})
}
