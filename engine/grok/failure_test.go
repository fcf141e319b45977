package grok

import (
	"fmt"
	"strings"
	"testing"

	"gateway/engine/grok/acp"
	"gateway/engine/turn"
)

func upstream(status int, words string) acp.Error {
	data := fmt.Sprintf(`{"message":"API error (status %d Words): SECRET %s","http_status":%d}`, status, words, status)
	return acp.Error{Code: -32603, Message: "Internal error", Data: []byte(data)}
}

func worded(code int, message, data string) acp.Error {
	return acp.Error{Code: code, Message: message, Data: []byte(data)}
}

func TestEachErrorGetsItsClassInOurOwnWords(t *testing.T) {
	home := Home(t.TempDir())
	for name, c := range map[string]struct {
		err  acp.Error
		want turn.Code
	}{
		"no credential":            {worded(-32000, "Authentication required", `"SECRET"`), turn.SignedOut},
		"401 persists":             {worded(-32603, "", `{"message":"SECRET","http_status":401}`), turn.SignedOut},
		"refresh refused":          {worded(-32603, "", `"Unauthorized (401) from SECRET"`), turn.SignedOut},
		"402":                      {upstream(402, ""), turn.AllowanceSpent},
		"403":                      {upstream(403, "spending-limit"), turn.AllowanceSpent},
		"403, all credits used":    {upstream(403, "Your team has used all available credits"), turn.AllowanceSpent},
		"403, none bought":         {upstream(403, "Your team doesn't have any credits yet"), turn.AllowanceSpent},
		"403, run out":             {upstream(403, "You have run out of credits"), turn.AllowanceSpent},
		"403, low balance":         {upstream(403, "Your credit balance is too low"), turn.AllowanceSpent},
		"403, as a code":           {upstream(403, "insufficient_balance"), turn.AllowanceSpent},
		"403 over credentials":     {upstream(403, "no valid credentials for this model"), turn.Rejected},
		"429 over a quota":         {upstream(429, "exceeded your quota of requests per minute"), turn.RateLimited},
		"403 over content":         {upstream(403, "violates usage guidelines"), turn.Rejected},
		"404":                      {upstream(404, ""), turn.Rejected},
		"422":                      {upstream(422, ""), turn.Rejected},
		"408":                      {upstream(408, ""), turn.Temporary},
		"input too large":          {upstream(400, "input_too_large"), turn.ContextFull},
		"at capacity":              {worded(-32003, "Rate limited", `"API error (status 429 Words): at capacity"`), turn.Temporary},
		"free usage, with no code": {worded(-32003, "Rate limited", `"You have used all your free usage."`), turn.AllowanceSpent},
		"426":                      {upstream(426, ""), turn.Rejected},
		"context overflow":         {upstream(400, "maximum prompt length is 9"), turn.ContextFull},
		"another 400":              {upstream(400, ""), turn.Rejected},
		"429":                      {worded(-32003, "Rate limited", `"API error (status 429 Words): SECRET"`), turn.RateLimited},
		"429 with no status":       {worded(-32003, "Rate limited", `"SECRET"`), turn.RateLimited},
		"free usage spent":         {worded(-32003, "Rate limited", `"API error (status 429 Words): free-usage-exhausted"`), turn.AllowanceSpent},
		"500":                      {upstream(500, ""), turn.Temporary},
		"500 that quotes a 401":    {upstream(500, "Unauthorized (401), usage limit, context window"), turn.Temporary},
		"dropped stream":           {worded(-32603, "", `"transport error SECRET"`), turn.Temporary},
		"reasoning only":           {worded(-32603, "", `"empty response SECRET"`), turn.Temporary},
		"silence":                  {worded(-32603, "", `{"message":"SECRET","error_kind":"idle_timeout"}`), turn.Temporary},
	} {
		printed := []string{c.err.Message + ": " + string(c.err.Data)}
		for transport, f := range map[string]*turn.Failure{"live": home.failure(complaintOf(&c.err, "")), "one shot": home.printFailure(nil, printed)} {
			if f.Code != c.want || f.Error() == "" || strings.Contains(f.Error(), "SECRET") {
				t.Errorf("%s, %s: %s: %s", name, transport, f.Code, f.Error())
			}
		}
	}
}

func TestTheAnnouncedTypeClassifiesAnErrorThatSaysNothing(t *testing.T) {
	for errorType, want := range map[string]turn.Code{"auth": turn.SignedOut, "context_length": turn.ContextFull, "http": turn.Temporary} {
		if got := complaintOf(&acp.Error{Code: -32603}, errorType).row().Code; got != want {
			t.Errorf("%s gave %s", errorType, got)
		}
	}
}

func TestAFailureNamesItsRemedyAndRemovesTheCLIsLog(t *testing.T) {
	home := Home(t.TempDir())
	for status, want := range map[int]string{401: string(home), 426: "gateway setup cli --latest"} {
		log := put(t, home.logDir()+"/unified.jsonl", "the end of a token")
		if f := home.failure(complaintOf(new(upstream(status, "")), "")); !strings.Contains(f.Error(), want) || exists(log) {
			t.Errorf("%d: %s", status, f.Error())
		}
	}
}
