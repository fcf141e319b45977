package grok

import (
	"regexp"
	"strings"

	"gateway/engine/acp"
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
	outOfUsage  = regexp.MustCompile(`(?i)usage[- _](?:exhausted|limit)|spending[- _]limit|out of credits|balance exhausted`)
	rateLimited = regexp.MustCompile(`(?i)rate[- _]limit`)
	contextFull = regexp.MustCompile(`(?i)maximum (?:prompt|context) length|context[ _](?:length|window)|prompt is too long`)
)

// classify reads the CLI's error, and the type that it gave beforehand, only to
// choose one of our own classes.
func classify(e *acp.Error, errorType string) turn.Code {
	text := e.Message + " " + string(e.Data)
	switch status := statusIn(text); {
	case status == "401" || errorType == "auth":
		return turn.SignedOut
	case status == "402" || status == "403", status == "429" && outOfUsage.MatchString(text):
		return turn.AllowanceSpent
	case status == "429":
		return turn.RateLimited
	case errorType == "context_length" || (status == "400" || status == "413") && contextFull.MatchString(text):
		return turn.ContextFull
	case status == "" || e.Code == codeRateLimited:
		return classifyByWords(e.Code, text)
	default:
		return turn.Temporary
	}
}

// classifyByWords is for the errors that the CLI words itself, with no status.
func classifyByWords(code int, text string) turn.Code {
	switch {
	case signedOut.MatchString(text) || code == codeAuthRequired && strings.Contains(strings.ToLower(text), "auth"):
		return turn.SignedOut
	case outOfUsage.MatchString(text):
		return turn.AllowanceSpent
	case code == codeRateLimited || rateLimited.MatchString(text):
		return turn.RateLimited
	default:
		return turn.Temporary
	}
}

// statusIn returns the first status, which is the CLI's own. Any later one is
// part of what the provider said.
func statusIn(text string) string {
	if match := httpStatus.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func (h Home) failure(e *acp.Error, errorType string) *turn.Failure {
	h.dropLog()
	switch code := classify(e, errorType); {
	case code == turn.SignedOut:
		return h.SignedOut()
	case statusIn(e.Message+" "+string(e.Data)) == "426":
		return turn.Failf(turn.Temporary, "xAI no longer accepts this version of the Grok CLI, so update it with `%s`.", InstallCommand)
	default:
		return turn.Fail(code)
	}
}

// PrintFailure classifies the errors that `grok -p` lists in its result. For a
// rate limit that is xAI's words alone, and only the log has the class.
func (h Home) PrintFailure(p *Process, errors []string) *turn.Failure {
	var logged struct {
		Type string `json:"error_type"`
	}
	e := &acp.Error{Message: strings.Join(errors, "\n")}
	if h.logged(p, "turn.terminal_failure", &logged) && logged.Type == "rate_limited" {
		e.Code = codeRateLimited
	}
	return h.failure(e, logged.Type)
}
