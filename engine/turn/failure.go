package turn

import (
	"errors"
	"fmt"
	"time"
)

// A Failure is an error that is fit to show. Its message is always in our own
// words: nothing that a provider or a conversation said goes into one.
type Failure struct {
	Code     Code
	Reason   Reason // set when Code is Refused
	Message  string
	ResetsAt time.Time // for AllowanceSpent, when known
	// Cause is more exact than Code, and Upstream is xAI's HTTP status, if any.
	Cause    Cause
	Upstream int
}

func (f *Failure) Error() string { return f.Message }

// Code is the class of a failure.
type Code string

// The failure classes.
const (
	Refused          Code = "session_continuity_unavailable"
	InvalidJSON      Code = "invalid_json"
	InvalidRequest   Code = "invalid_request"
	TooLarge         Code = "request_too_large"
	ImageUnsupported Code = "image_unsupported"
	UnknownModel     Code = "unknown_model"
	UnknownEffort    Code = "unknown_effort"
	ContextFull      Code = "context_length_exceeded"
	SignedOut        Code = "authentication"
	RateLimited      Code = "rate_limit"
	AllowanceSpent   Code = "usage_limit_reached"
	CLIFailed        Code = "cli_failed"
	Temporary        Code = "temporary_failure"
	InvalidToolCall  Code = "invalid_tool_call"
	InvalidStream    Code = "invalid_stream"
	Rejected         Code = "provider_rejected"
	PaidCredit       Code = "paid_credit_not_allowed"
	Stopped          Code = "stopped_by_user"
	NoProgress       Code = "no_progress"
	BadToken         Code = "invalid_token"
	Forbidden        Code = "forbidden"
	NotFound         Code = "not_found"
)

var usualMessages = map[Code]string{
	ImageUnsupported: "This model takes text only, so remove the image or file and send the message again.",
	UnknownModel:     "The gateway does not offer that model, so pick one that GET /v1/models lists (/model in Codex).",
	UnknownEffort:    "This model does not offer that reasoning effort, so pick another (/model in Codex).",
	ContextFull:      "The conversation no longer fits the model's context, so compact it or start a new one.",
	RateLimited:      "Grok is limiting requests, so wait a moment and send the message again.",
	AllowanceSpent:   "Grok turned the request down over allowance or billing, so check the subscription or wait for it to reset.",
	CLIFailed:        "The Grok CLI could not start a session and nothing was spent, so try again or run `gateway doctor`.",
	Temporary:        "Grok could not answer just now, so send the message again.",
	InvalidToolCall:  "The Grok CLI reached for a tool that you did not offer and was stopped, so run `gateway doctor` before trying again.",
	PaidCredit:       "The Grok allowance is spent and further work would be charged to paid credit, so wait for the reset, or choose Use Paid Credit in the gateway's menu (limits.paidCredit in its settings).",
	Stopped:          "You ended this conversation's session in the gateway, so send a message when you want it to go on.",
	NoProgress:       "The gateway stopped this turn because the model kept calling tools that it does not have or cannot use, so send a message to go on.",
	InvalidStream:    "The Grok CLI sent something that the gateway cannot read and was stopped, so run `gateway doctor`.",
}

// Fail returns a failure with its class's usual message.
func Fail(code Code) *Failure { return &Failure{Code: code, Message: usualMessages[code]} }

// Failf returns a failure with a message of its own.
func Failf(code Code, format string, args ...any) *Failure {
	return &Failure{Code: code, Message: fmt.Sprintf(format, args...)}
}

// AsFailure returns the Failure in err, or one of the fallback class, which
// keeps err's own text from reaching anyone.
func AsFailure(err error, fallback Code) *Failure {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f
	}
	return Fail(fallback)
}

// A Cause is a fixed word for exactly what went wrong.
type Cause string
