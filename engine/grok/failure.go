package grok

import (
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
	rateLimited = regexp.MustCompile(`(?i)rate[- _]limit|too many requests`)
	atCapacity  = regexp.MustCompile(`(?i)at capacity|overloaded|high demand`)
	contextFull = regexp.MustCompile(`(?i)maximum (?:prompt|context) length|context_length_exceeded|input_too_large|prompt is too long|too long for this model`)
	ofAuth      = regexp.MustCompile(`(?i)auth`)
	sealed      = regexp.MustCompile(`encrypted_content|history is incompatible`)
	ofContext   = regexp.MustCompile(`(?i)context[ _](?:length|window)`)
)

// outOfUsage matches a word for what the account spends, beside one for having none left.
var outOfUsage = regexp.MustCompile(`(?i)(?:usage|spend(?:ing)?|credits?)[- _]limit|usage[- _]exhausted|free[- _](?:\w+ ){0,2}usage` +
	`|(?:\bused (?:up|all)|\bout[- _]of|insufficient|not enough|\bno|have any|exhausted|exceeded)[- _](?:\w+ ){0,4}` + spendable +
	`|` + spendable + `[- _](?:\w+ ){0,3}(?:exhausted|depleted|used up|spent|too low|run out)`)

const spendable = `(?:credits?|balance|funds|allowance|(?:weekly|monthly|included) (?:usage|quota))`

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

// row finds the complaint's row in the table of failures.
func (c complaint) row() *turn.Failure {
	for _, rule := range []struct {
		applies bool
		row     *turn.Failure
	}{
		{c.status == 401 || c.kind == "auth" && c.status != 403 || c.says(signedOut, 0), turn.ErrSignedOut},
		{c.code == codeAuthRequired && c.says(ofAuth, 0), turn.ErrSignedOut},
		{c.status == 402 || c.says(outOfUsage, 0, 403, 429), turn.ErrAllowanceSpent},
		{c.kind == "context_length" || c.says(contextFull, 0, 400, 413, 422, 500) || c.says(ofContext, 400, 413), turn.ErrContextFull},
		{c.status == 529 || c.says(atCapacity, 0, 429, 500, 503), turn.ErrBusy},
		{c.status == 429 || c.says(rateLimited, 0), turn.ErrRateLimited},
		{c.status == 426, turn.ErrOutdated},
		{c.status == 403, turn.ErrDisallowed},
		{c.status == 404, turn.ErrModelWithheld},
		{c.says(sealed, 0, 400), turn.ErrSealedHistory},
		{c.status/100 == 4 && c.status != 408 && c.status != 409, turn.ErrRejected},
	} {
		if rule.applies {
			return rule.row
		}
	}
	return turn.ErrTemporary
}

func (h Home) failure(c complaint) *turn.Failure {
	h.dropLog()
	f := *c.row()
	if f.Code == turn.SignedOut {
		f = *h.SignedOut()
	}
	f.Upstream = c.status
	return &f
}

// printFailure classifies the errors that `grok -p` lists in its result. For a
// rate limit that is xAI's words alone, and only the log has the class.
func (h Home) printFailure(p *Process, errors []string) *turn.Failure {
	var logged struct {
		Type string `json:"error_type"`
	}
	h.logged(p, "turn.terminal_failure", &logged)
	return h.failure(complaintOf(&acp.Error{Message: strings.Join(errors, "\n")}, logged.Type))
}
