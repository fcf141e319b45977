package session

import (
	"cmp"
	"math"
	"slices"
	"time"

	"gateway/engine/continuity"
	"gateway/engine/grok/clearing"
	"gateway/engine/prompt"
	"gateway/engine/resume"
	"gateway/engine/turn"
)

// The sizes of context at which a client is asked to compact, in tokens.
const (
	leanCeiling = 70_000
	// priceCeiling leaves room under the doubled price for one more reply, and for the
	// error of our estimate. The call that writes the summary may reach summaryCeiling.
	priceCeiling   = turn.DoubleFrom - 20_000
	summaryCeiling = turn.DoubleFrom - 10_000
)

const (
	// largeStep is more than most steps add.
	largeStep = 20_000
	// worthCompacting is the least that a compaction must be able to free.
	worthCompacting = 20_000
	// longMessage is the most of the user's words that clients keep through a compaction.
	longMessage = 20_000
	// A client is also asked to compact once its requests reach largeBody, and again with each
	// further third of that. Its history goes on growing while the model's is cleared.
	largeBody = 24 << 20
	// quotingWindow keeps a history that is carried over under priceCeiling.
	quotingWindow = 240_000
)

// paysDouble reports whether the user has asked for a window past the price's step.
func paysDouble(model turn.Model) bool {
	return model.WindowNamed && model.ContextWindow > turn.DoubleFrom
}

// CompactAt is for Model.CompactAt. A client that keeps to it is seldom asked to compact.
func (s Settings) CompactAt(model turn.Model) int {
	switch {
	case s.Rules == continuity.Resumable && s.Lean:
		return leanCeiling
	case s.Rules == continuity.Resumable && !paysDouble(model):
		return priceCeiling - largeStep
	default:
		return 0
	}
}

func lastCeiling(model turn.Model) int {
	if paysDouble(model) {
		return math.MaxInt
	}
	return summaryCeiling
}

// ceiling is the lowest at which the client has yet to be asked to compact, and whether
// there is one. So a client that cannot compact loses one request at each.
func (s *session) ceiling(asked int, lean bool) (tokens int, unasked bool) {
	switch {
	case lean && asked < leanCeiling && s.job.req.Traits.CompactsUnasked:
		return leanCeiling + largeStep, true
	case lean && asked < leanCeiling:
		return leanCeiling, true
	case paysDouble(s.job.model):
		return math.MaxInt, false
	default:
		return priceCeiling, asked < priceCeiling
	}
}

// makeRoom comes before a plan is carried out. It may edit the transcript, after which the
// request is planned again, or refuse the request so that the client compacts first.
func (s *session) makeRoom(plan *continuity.Plan) error {
	if !s.resumable() || plan.Move == continuity.Seed {
		return nil
	}
	_, settings := s.registry.configuration()
	req, context := s.job.req, s.contextFor(plan)
	if s.mayCompact(plan) && req.Bytes >= max(largeBody, context.Bytes+largeBody/3) && !plan.Fork {
		s.saved.Context.Bytes = req.Bytes
		return s.askToCompact(plan, context.Asked)
	}
	situation, mayEdit := s.measureUp(plan, context, settings), s.mayEditTranscript(plan, settings)
	if mayEdit {
		s.saved.Context, situation.History = context, s.sizes(context.Tokens)
	}
	if req.Purpose == turn.Compaction {
		shorten(plan, situation.Tokens-situation.Ceiling-clearing.Freeable(situation.History))
	}
	switch action := clearing.Decide(situation); {
	case action == clearing.Clear:
		return s.editTranscript(plan, clearing.RecentSteps)
	case action == clearing.Compact:
		return s.askToCompact(plan, situation.Ceiling)
	case mayEdit && plan.Launch && s.bringsResults(plan):
		return s.editTranscript(plan, clearing.Everything)
	default:
		return nil
	}
}

// measureUp is all that the policy goes by but the transcript.
func (s *session) measureUp(plan *continuity.Plan, context resume.Context, settings Settings) clearing.Situation {
	situation := clearing.Situation{
		Cold: plan.Reinstruct || s.sinceLastCall() > cacheLife, Tokens: context.Tokens + plan.Tokens(), Last: s.sideQuestion(),
	}
	if s.job.req.Purpose == turn.Compaction {
		situation.Ceiling, situation.Last = lastCeiling(s.job.model), true
		return situation
	}
	asked, _ := s.registry.askedForks.Peek(s.offerID())
	ceiling, unasked := s.ceiling(max(asked, context.Asked), settings.Lean)
	shrinkable := context.Tokens - max(context.First-context.Quoted, 0)
	situation.Ceiling, situation.MayCompact = ceiling, unasked && shrinkable >= worthCompacting && s.mayCompact(plan)
	return situation
}

func (c *conversation) bringsResults(plan *continuity.Plan) bool {
	results, _ := c.heldResults(plan)
	return results != nil
}

// shorten takes some tokens out of a plan's tool results, for a call that writes a summary.
func shorten(plan *continuity.Plan, excess int) {
	if excess > 0 {
		items := plan.Items()
		prompt.Shorten(items, excess)
		plan.Retell(items)
	}
}

// mayCompact reports whether a client could compact ahead of a plan, and lose none of its words.
func (s *session) mayCompact(plan *continuity.Plan) bool {
	isLong := func(told continuity.Told) bool { return told.Typed() && told.Tokens() > longMessage }
	return s.job.req.Purpose == turn.Ordinary && !s.sideQuestion() && !slices.ContainsFunc(plan.Tell, isLong) && !s.compactsByItself(plan)
}

// compactsByItself reports whether a client that we do not know is better left to it: this may
// be its request for a summary, or its turn is past the price's step already. Not all go on
// with a turn that has been refused.
func (s *session) compactsByItself(plan *continuity.Plan) bool {
	req := s.job.req
	summarising := len(plan.Next.Steps) > 0 && continuity.CannotWork(req)
	return !req.Traits.Known && (summarising || plan.Move == continuity.Deliver && s.saved.Context.Input > turn.DoubleFrom)
}

func (s *session) askToCompact(plan *continuity.Plan, ceiling int) error {
	if plan.Fork {
		s.registry.askedForks.Add(s.offerID(), ceiling)
		return turn.ErrCompactFirst
	}
	s.saved.Context.Asked = ceiling
	s.saved.State.Heard(plan.Next)
	return cmp.Or(s.save(), error(turn.ErrCompactFirst))
}

// contextFor is what is known of the context that a plan goes on from.
func (s *session) contextFor(plan *continuity.Plan) resume.Context {
	context, req := s.saved.Context, s.job.req
	if plan.Fork {
		context = s.parent.Context
	}
	switch {
	case plan.Move == continuity.Seed:
		rejected := context.Rejected || plan.Carry != nil && context.Refused != continuity.Digest{}
		context = resume.Context{Input: context.Input, At: context.At, Rejected: rejected, Bytes: req.Bytes, Unseparated: new(0)}
		if plan.Carry != nil {
			context.Quoted = plan.Carry.Tokens
		}
	case context.Tokens == 0 || plan.Rewind || plan.Cut != nil: // the model has no more than the client has
		all, _ := req.Tokens() // the planner has found any error
		kept := max(all-plan.Tokens(), 1)
		context.Tokens = min(cmp.Or(context.Tokens, kept), kept)
	}
	return context
}

// measure takes the size of the context from a model call.
func (s *session) measure(usage *turn.Usage) {
	context := &s.saved.Context
	if context.First == 0 && *context.Unseparated == 0 { // or else it began before sizes were kept
		context.First = int(usage.Input())
	}
	context.Input, context.Tokens, context.At = int(usage.Input()), int(usage.Total()), time.Now().UnixMilli()
	if s.job != nil {
		s.job.usage = usage
	}
	s.show(func(v *View) { v.Context = usage.Total() })
}
