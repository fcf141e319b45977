package session

import (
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

// ceiling is the lowest at which the client has yet to be asked, and whether there is one.
// So a client that cannot compact loses one request at each.
func (s *session) ceiling(settings Settings) (tokens int, mayAsk bool) {
	switch asked := s.saved.Context.Asked; {
	case s.job.req.Purpose == turn.Compaction:
		return lastCeiling(s.job.model), false
	case settings.Lean && asked < leanCeiling && s.job.req.Traits.CompactsUnasked:
		return leanCeiling + largeStep, true
	case settings.Lean && asked < leanCeiling:
		return leanCeiling, true
	case paysDouble(s.job.model):
		return math.MaxInt, false
	default:
		return priceCeiling, asked < priceCeiling
	}
}

// makeRoom comes before a plan is carried out. It may clear the history, after which the
// request is planned again, or refuse the request so that the client compacts first.
func (s *session) makeRoom(plan *continuity.Plan) error {
	if !s.resumable() || !plan.OnlyAdds() {
		return nil
	}
	_, settings := s.registry.configuration()
	req, context := s.job.req, &s.saved.Context
	ceiling, mayAsk := s.ceiling(settings)
	mayCompact := s.mayCompact(plan)
	if mayCompact && req.Bytes >= max(largeBody, context.Bytes+largeBody/3) {
		context.Bytes = req.Bytes
		return s.askToCompact(plan)
	}
	situation := clearing.Situation{
		Cold: plan.Reinstruct || s.sinceLastCall() > cacheLife, Tokens: context.Tokens + plan.Tokens(), Ceiling: ceiling,
		Last:       req.Purpose == turn.Compaction || s.sideQuestion(),
		MayCompact: mayAsk && mayCompact && context.Tokens-context.Base >= worthCompacting,
	}
	mayEdit := s.mayEditTranscript(plan, settings)
	if mayEdit {
		situation.History = s.sizes()
	}
	action := clearing.Decide(situation)
	if req.Purpose == turn.Compaction {
		shorten(plan, situation.Tokens-ceiling-clearing.Freeable(situation.History))
	}
	switch {
	case action == clearing.Clear:
		return s.editTranscript(plan, clearing.RecentSteps)
	case action == clearing.Compact:
		context.Asked = ceiling
		return s.askToCompact(plan)
	case mayEdit && s.bringsLateResults(plan):
		return s.editTranscript(plan, math.MaxInt)
	default:
		return nil
	}
}

// bringsLateResults reports whether a plan answers calls that a process took with it.
func (s *session) bringsLateResults(plan *continuity.Plan) bool {
	if s.process != nil {
		return false
	}
	results, _ := s.heldResults(plan)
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
	return s.job.req.Purpose == turn.Ordinary && !s.sideQuestion() && !slices.ContainsFunc(plan.Tell, isLong)
}

func (s *session) askToCompact(plan *continuity.Plan) error {
	s.saved.State.Heard(plan.Next)
	if err := s.save(); err != nil {
		return err
	}
	return turn.ErrCompactFirst
}

// contextFor is what is known of the context once a plan is under way.
func (c *conversation) contextFor(plan *continuity.Plan, req *turn.Request) resume.Context {
	context := c.saved.Context
	if plan.Fork {
		context = c.parent.Context
	}
	if plan.Move == continuity.Seed {
		context = resume.Context{Input: context.Input, At: context.At, Rejected: context.Rejected, Bytes: req.Bytes, Unseparated: new(0)}
		if plan.Carry != nil {
			context.Base = -plan.Carry.Tokens // the first call's input is added to it
		}
	}
	if !plan.OnlyAdds() {
		context.Tokens = 0
	}
	return context
}

// measure takes the size of the context from a model call.
func (s *session) measure(usage *turn.Usage) {
	context := &s.saved.Context
	if context.Base <= 0 && context.Tokens == 0 && s.saved.State.Prompts <= 1 {
		context.Base = max(context.Base+int(usage.Input()), 1)
	}
	context.Input, context.Tokens, context.At = int(usage.Input()), int(usage.Total()), time.Now().UnixMilli()
	if s.job != nil {
		s.job.usage = usage
	}
	s.show(func(v *View) { v.Context = usage.Total() })
}
