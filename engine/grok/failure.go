package grok

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gateway/engine/grok/acp"
	"gateway/engine/turn"
)

// The CLI's own JSON-RPC error codes.
const (
	codeAuthRequired = -32000
	codeRateLimited  = -32003
)

var (
	httpStatus  = regexp.MustCompile(`(?:\(status |"http_status\\?":\s*|Unauthorized \()(\d{3})`)
	signedOut   = regexp.MustCompile(`(?i)authentication required|not signed in|unauthorized`)
	outOfUsage  = regexp.MustCompile(`(?i)usage[- _](?:exhausted|limit)|free[- _](?:\w+ ){0,2}usage|spending[- _]limit|(?:out of|insufficient) credits|balance exhausted`)
	rateLimited = regexp.MustCompile(`(?i)rate[- _]limit|too many requests`)
	atCapacity  = regexp.MustCompile(`(?i)at capacity|overloaded|high demand`)
	contextFull = regexp.MustCompile(`(?i)maximum (?:prompt|context) length|context_length_exceeded|input_too_large|prompt is too long|too long for this model`)
	ofAuth      = regexp.MustCompile(`(?i)auth`)
	sealed      = regexp.MustCompile(`encrypted_content`)
	ofContext   = regexp.MustCompile(`(?i)context[ _](?:length|window)`)
)

// A complaint is an error of the CLI's. It is read only to choose a cause, and
// its words go no further.
type complaint struct {
	code   int    // JSON-RPC's
	kind   string // the type that the CLI announced beforehand, if any
	status int    // xAI's, or 0
	text   string
}

func complaintOf(e *acp.Error, kind string) complaint {
	c := complaint{code: e.Code, kind: kind, text: e.Message + " " + string(e.Data)}
	// The first status is the CLI's own. Any later one is part of what xAI said.
	if match := httpStatus.FindStringSubmatch(c.text); match != nil {
		c.status, _ = strconv.Atoi(match[1])
	}
	if c.status == 0 && (c.code == codeRateLimited || kind == "rate_limited") {
		c.status = 429
	}
	return c
}

// says looks for words, but only under the statuses at which they mean what they
// seem to. Status 0 is an error that the CLI words itself.
func (c complaint) says(words *regexp.Regexp, statuses ...int) bool {
	return slices.Contains(statuses, c.status) && words.MatchString(c.text)
}

// The causes of a failed model call.
const (
	causeSignedOut   turn.Cause = "signed_out"
	causeSpent       turn.Cause = "allowance_spent"
	causeFull        turn.Cause = "context_full"
	causeCompacting  turn.Cause = "cli_compacting"
	causeBusy        turn.Cause = "xai_busy"
	causeRateLimited turn.Cause = "rate_limited"
	causeOutdated    turn.Cause = "cli_outdated"
	causeForbidden   turn.Cause = "xai_forbids"
	causeNoModel     turn.Cause = "xai_lacks_model"
	causeSealed      turn.Cause = "xai_rejects_history"
	causeInvalid     turn.Cause = "xai_rejects_request"
	causeTemporary   turn.Cause = "xai_failed"
)

func (c complaint) cause() turn.Cause {
	for _, rule := range []struct {
		applies bool
		cause   turn.Cause
	}{
		{c.status == 401 || c.kind == "auth" && c.status != 403 || c.says(signedOut, 0), causeSignedOut},
		{c.code == codeAuthRequired && c.says(ofAuth, 0), causeSignedOut},
		{c.status == 402 || c.says(outOfUsage, 0, 403, 429), causeSpent},
		{c.kind == "context_length" || c.says(contextFull, 0, 400, 413, 422, 500) || c.says(ofContext, 400, 413), causeFull},
		{c.status == 529 || c.says(atCapacity, 0, 429, 500, 503), causeBusy},
		{c.status == 429 || c.says(rateLimited, 0), causeRateLimited},
		{c.status == 426, causeOutdated},
		{c.status == 403, causeForbidden},
		{c.status == 404, causeNoModel},
		{c.says(sealed, 400), causeSealed},
		{c.status/100 == 4 && c.status != 408 && c.status != 409, causeInvalid},
	} {
		if rule.applies {
			return rule.cause
		}
	}
	return causeTemporary
}

var failures = map[turn.Cause]*turn.Failure{
	causeSpent:       turn.Fail(turn.AllowanceSpent),
	causeFull:        turn.Fail(turn.ContextFull),
	causeCompacting:  turn.Fail(turn.ContextFull),
	causeRateLimited: turn.Fail(turn.RateLimited),
	causeTemporary:   turn.Fail(turn.Temporary),
	causeBusy:        turn.Failf(turn.Temporary, "Grok is busy, so wait a moment and send the message again."),
	causeOutdated:    turn.Failf(turn.Rejected, "xAI no longer accepts this version of the Grok CLI, so update it with `%s`.", InstallCommand),
	causeForbidden: turn.Failf(turn.Rejected,
		"xAI refused this request over its content or the account's access, so edit the message, or check the subscription."),
	causeNoModel: turn.Failf(turn.Rejected, "xAI does not serve this model to your account, so pick another (/model in Codex)."),
	causeSealed:  turn.Failf(turn.Rejected, "This model cannot read the conversation's earlier reasoning, so go back to the model that it began with."),
	causeInvalid: turn.Failf(turn.Rejected, "xAI rejected this request as invalid, so edit the last message or turn off the tool that was added last."),
}

func (h Home) failure(c complaint) *turn.Failure {
	h.dropLog()
	return h.failureFor(c.cause(), c.status)
}

func (h Home) failureFor(cause turn.Cause, status int) *turn.Failure {
	f := *cmp.Or(failures[cause], h.SignedOut())
	f.Cause, f.Upstream = cause, status
	return &f
}

// PrintFailure classifies the errors that `grok -p` lists in its result. For a
// rate limit that is xAI's words alone, and only the log has the class.
func (h Home) PrintFailure(p *Process, errors []string) *turn.Failure {
	var logged struct {
		Type string `json:"error_type"`
	}
	h.logged(p, "turn.terminal_failure", &logged)
	return h.failure(complaintOf(&acp.Error{Message: strings.Join(errors, "\n")}, logged.Type))
}
