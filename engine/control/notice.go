package control

import (
	"time"

	"gateway/engine/turn"
)

// A Notice is something that a person may want to know.
type Notice struct {
	// Seq rises with each new notice. A repeat only moves At and Count.
	Seq      int       `json:"seq"`
	At       time.Time `json:"at"`
	Count    int       `json:"count"`
	Provider string    `json:"provider"`
	Project  string    `json:"project"`
	// Conversation is the id of the one whose own trouble it is, if it is not everyone's.
	Conversation string        `json:"conversation,omitzero"`
	Severity     turn.Severity `json:"severity"`
	Code         NoticeCode    `json:"code"`
	// Cause is more exact than Code, and Upstream is xAI's HTTP status, if any.
	Cause    turn.Cause `json:"cause,omitzero"`
	Upstream int        `json:"upstreamStatus,omitzero"`
	// Title fits a menu row. Detail says what happened, and what to do unless Remedy does.
	Title  string      `json:"title"`
	Detail string      `json:"detail"`
	Remedy turn.Remedy `json:"remedy,omitzero"`
	// Notify asks for one desktop notification for this Seq.
	Notify bool `json:"notify"`
	// Resolved is set once a later success shows that the trouble has passed.
	Resolved bool `json:"resolved"`
}

// A NoticeCode is a fixed word: a refusal's reason, a failure's class, or one of
// the few troubles that are neither.
type NoticeCode string
