package continuity

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"gateway/engine/turn"
)

// Carrying is what decides whether a history may be sent to the model again.
type Carrying struct {
	// Free is how many tokens go without the user's consent, once for each message.
	Free int
	// Window is the size of the model's context, in tokens.
	Window int
	// Granted is set when the user has given their consent outside the conversation.
	Granted bool
	// EndedStrictly is set when the conversation ended under strict rules.
	EndedStrictly bool
	// Last is the message for which a history was last carried over.
	Last Digest
	// Repeated is set when another conversation has had one carried over at an earlier step of this turn.
	Repeated bool
}

// A Carry is a history that a plan sends although no session of ours holds it.
type Carry struct {
	Tokens int
	// Trimmed is set when its oldest parts did not fit.
	Trimmed bool
	// ByPhrase is set when the newest message is the user's consent for it.
	ByPhrase bool
}

// startOver plans a new session for a history that the old one cannot follow.
func (p *planner) startOver() (*Plan, error) {
	plan, err := p.seed()
	if err == nil && plan.Carry == nil {
		plan.Carry = new(Carry)
	}
	return plan, err
}

// permit holds a carry-over to the rule: a little goes at once, one time for each
// message, and anything else waits for the user's consent.
func (p *planner) permit(plan *Plan, why *turn.Failure) (*Plan, error) {
	carry := plan.Carry
	if carry == nil {
		return plan, nil
	}
	message := plan.Next.Message
	carry.ByPhrase = message != p.Last && SaysCarryOver(p.req)
	if p.Granted || carry.ByPhrase || p.goesUnasked(plan) {
		plan.Next.Carried = message
		return plan, nil
	}
	refusal := why.Offering(turn.Remedy{Action: turn.CarryOver})
	if p.req.Purpose == turn.Compaction || p.req.Role != turn.Chat {
		refusal.Remedy.Action = turn.CarryOverByID
	}
	refusal.CarryOverTokens = max(carry.Tokens, 1)
	if errors.Is(why, turn.ErrUnexpectedTail) {
		refusal.Sentence = "Grok's session does not hold part of this conversation."
	}
	refusal.Sentence += fmt.Sprintf(" Going on means sending Grok about %s tokens of history, at the cost of that much allowance.", round(carry.Tokens))
	if carry.Trimmed {
		refusal.Sentence += " Its oldest parts do not fit, and would be left out."
	}
	return nil, refusal
}

func (p *planner) goesUnasked(plan *Plan) bool {
	// A session that keeps all it has is told only what it never heard.
	addsOnly := plan.Move == Prompt && !plan.Realign && p.addsMessage()
	isNew := addsOnly || !p.carriedFor(plan.Next.Message) || p.keptOnlySummary()
	return isNew && plan.Carry.Tokens <= p.Free && !p.EndedStrictly
}

func round(tokens int) string {
	if tokens < 1000 {
		return strconv.Itoa(max((tokens+5)/10*10, 10))
	}
	return fmt.Sprintf("%d,000", (tokens+500)/1000)
}

// SaysCarryOver reports whether the user's newest message is just those words, and
// the model has yet to answer it. In a sub-agent, it is a model that speaks.
func SaysCarryOver(req *turn.Request) bool {
	for i := len(req.History) - 1; i >= 0 && req.Role == turn.Chat; i-- {
		it, err := req.History[i].Get()
		if err != nil || !it.Kind.IsMessage() {
			break
		}
		if it.Typed() {
			return IsCarryOverPhrase(it.Words())
		}
	}
	return false
}

// IsCarryOverPhrase reports whether a message is "carry over", however it is typed.
func IsCarryOverPhrase(message string) bool {
	words := strings.TrimRightFunc(message, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
	return len(words) < 32 && strings.EqualFold(strings.Join(strings.Fields(strings.Trim(words, "`\"'“ ")), " "), "carry over")
}
