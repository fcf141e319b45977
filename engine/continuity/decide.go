package continuity

import (
	"cmp"
	"errors"

	"gateway/engine/turn"
)

// A Situation is all that a decision depends on, beside the request.
type Situation struct {
	Rules Rules
	State *State
	// Parent is the state of the conversation that this one was forked from, if
	// that is at hand. ParentWorking says that it is in mid-turn.
	Parent        *State
	ParentWorking bool
	// Ended is how the conversation lost its session, if it has none but had one.
	Ended *turn.Failure
	Lacks turn.Lack
	// StepLimit bounds the model calls for one message, unless it is 0.
	StepLimit int
	// PercentLimit is the budget that State.OverBudget speaks of, or 0 if there is none now.
	PercentLimit int
	// Crowded is set once the client has been asked to compact.
	Crowded bool
	// Shown is the request that was last told of a brake, if none has been served since.
	Shown *Stop
	Carrying
}

// Decide plans a request, and leaves the situation untouched. Its error is a
// *turn.Failure, or ErrAside.
//
// The moves are tried from the cheapest: the same session, then a rewind or a
// fork, which keep xAI's cache, and last a new session that is told everything.
func Decide(s Situation, req *turn.Request) (*Plan, error) {
	p, err := newPlanner(s, req)
	if err != nil {
		return nil, err
	}
	plan, err := p.follow()
	if p.isAside(plan, err) {
		return nil, ErrAside
	}
	if s.Rules != Strict {
		return p.findAWay(plan, err)
	}
	if s.Ended != nil && (err == nil || errors.Is(err, turn.ErrSessionMissing)) {
		return nil, s.Ended
	}
	return plan, err
}

// cannotFollow is the error for a history that the session does not hold and cannot be
// brought to. Strict rules end there, and a resumable conversation may carry it over.
type cannotFollow struct{ why *turn.Failure }

func (e cannotFollow) Error() string { return e.why.Error() }
func (e cannotFollow) Unwrap() error { return e.why }

// findAWay takes what following came to, and goes on where the strict rules stop.
func (p *planner) findAWay(plan *Plan, err error) (*Plan, error) {
	if errors.Is(err, turn.ErrSessionMissing) && p.Parent != nil {
		plan, err = p.fork()
	}
	stuck, isStuck := errors.AsType[cannotFollow](err)
	switch {
	case isStuck && p.req.After != "":
		return nil, turn.ErrNeedsHistory
	case isStuck:
		plan, err = p.startOver()
	case err == nil && plan.Move == Seed && p.Ended != nil:
		plan.Carry = new(Carry)
	}
	if err != nil {
		return nil, err
	}
	return p.permit(plan, cmp.Or(p.Ended, stuck.why, turn.ErrUnexpectedTail))
}

// A planner holds one decision's working.
type planner struct {
	Situation
	req     *turn.Request
	setup   Setup
	raw     rawSetup
	history turn.History // the request's, after its instructions
	limit   point        // nothing after it is kept
	unsent  int          // how many of its items the request names and does not bring
	alignment
	unanswered group
	spoke      bool // the request brings a new message of the user's
}

func newPlanner(s Situation, req *turn.Request) (p *planner, err error) {
	p = &planner{Situation: s, req: req, limit: s.State.end()}
	if p.setup, p.raw, err = s.State.setupOf(req); err != nil {
		return nil, err
	}
	p.keepStrictSetup()
	p.history = req.History[len(p.raw.messages):]
	if req.After != "" { // any developer messages follow the history, and so are no instructions
		p.history, p.raw.messages, p.setup.Instructions = req.History, nil, s.State.Setup.Instructions
		p.raw.field = digest(req.Instructions)
		if req.Instructions != "" {
			p.setup.Instructions = digest(req.Instructions)
		}
	}
	return p, nil
}

// follow plans a request in the conversation's own session.
func (p *planner) follow() (plan *Plan, err error) {
	p.noteTrailer()
	if err = p.align(); err != nil {
		return nil, err
	}
	p.unanswered = p.findUnanswered()
	p.spoke = p.userSpoke()
	err = p.checkBrakes()
	compacted := p.State.Phase == Summarised && p.req.Purpose != turn.Compaction
	switch {
	case err != nil:
		return nil, err
	case (compacted || !p.State.Started()) && p.req.After == "" && p.standalone():
		return p.seed()
	case !p.State.Started():
		return nil, cannotFollow{turn.ErrSessionMissing}
	case compacted && p.hasSummary() && !p.keepsAReply():
		return p.seedWithKeptSteps()
	case p.req.Question != "":
		return p.ask()
	}
	if sh, shrunk := p.findShrinking(); shrunk {
		return p.followShrunk(sh)
	}
	return p.goOn()
}

// goOn adds to the session, after a rewind if the history was edited.
func (p *planner) goOn() (plan *Plan, err error) {
	if p.Rules == Strict && p.setup != p.State.Setup {
		return nil, p.setupChanged()
	}
	if keep, edited := p.firstEdit(); edited {
		plan, err = p.rewind(keep)
	} else {
		plan, err = p.extend()
	}
	if err != nil {
		return nil, err
	}
	return plan, p.checkAbilities(plan)
}

// align lays the request's history beside the state.
func (p *planner) align() (err error) {
	if p.req.After != "" {
		return p.alignAfterReply()
	}
	if p.alignment, err = align(p.State.Marks, p.history, p.optional(), p.rewriteTest()); err == nil {
		p.notePartial()
	}
	return err
}

func (p *planner) checkAbilities(plan *Plan) error {
	if plan.Cut != nil && plan.Cut.Call == "" {
		return cannotFollow{turn.ErrDiverged}
	}
	if p.Lacks != 0 && p.Lacks&plan.needs(p.State) != 0 {
		return cannotFollow{p.Lacks.Refusal()}
	}
	return nil
}

// fork plans the first request of a conversation in a copy of its parent's session.
func (p *planner) fork() (*Plan, error) {
	s := p.Situation
	s.Rules, s.State = forking, new(*s.Parent)
	s.State.Carried = Digest{}
	if p.req.Nameless == "" { // or else it may be no more than an earlier request, sent again
		s.State.Stopped, s.State.Rambled, s.State.OverBudget, s.State.Calls, s.StepLimit = false, false, false, 0, 0
	}
	s.State.Cooled()
	child, err := newPlanner(s, p.req)
	if err != nil {
		return nil, err
	}
	if steps := len(s.State.Steps); s.ParentWorking && steps > 0 { // the copy may catch whatever follows its latest step
		child.limit = s.State.beforeStep(steps)
	}
	plan, err := child.follow()
	if turn.AsFailure(err, turn.ErrInvalid).Code == turn.Refused || err == nil && plan.Move == Acknowledge {
		return nil, cannotFollow{turn.ErrSessionMissing}
	}
	return plan, err
}

// standalone reports whether the history holds nothing that a model has seen.
func (p *planner) standalone() bool {
	var previous turn.Item
	for i := range p.history {
		it, _ := p.history[i].Get() // aligning has found any error
		if !it.Kind.IsMessage() && (p.Rules == Strict || !isReview(previous, it)) {
			return false
		}
		previous = it
	}
	return true
}

// seed plans a new session that is told the whole history.
func (p *planner) seed() (plan *Plan, err error) {
	if p.alignment, err = align(nil, p.history, nil, nil); err != nil {
		return nil, err
	}
	if !hasNews(p.tail) {
		return nil, turn.ErrInvalid.Saying("The request is not valid: input has no user message.")
	}
	return p.plan(Seed, point{})
}
