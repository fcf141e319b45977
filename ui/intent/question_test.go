package intent

import (
	"strings"
	"testing"

	"gateway/engine/control"
	"gateway/engine/turn"
)

func TestAQuestionComesBeforeEveryLoss(t *testing.T) {
	var (
		final   = control.Session{ID: "s", State: turn.Idle}
		safe    = control.Session{ID: "s", State: turn.Idle, Resumable: true}
		working = control.Session{ID: "s", State: turn.Thinking, Resumable: true}
	)
	for _, c := range []struct {
		intent  Intent
		session control.Session
		want    string // empty for no question
	}{
		{Intent{EndSession, "s"}, final, "It is not resumable"},
		{Intent{EndSession, "s"}, working, "will be stopped"},
		{Intent{EndSession, "s"}, safe, ""},
		{Intent{EndIdle, "grok"}, final, "1 conversation cannot be resumed"},
		{Intent{EndIdle, "grok"}, safe, "resumes"},
		{Intent{Quit, ""}, final, "end 1 conversation?"},
		{Intent{Quit, ""}, working, "interrupt 1 conversation?"},
		{Intent{Quit, ""}, safe, ""},
		{Intent{Forget, "c"}, safe, control.ForgetWarning},
		{Intent{ClearRecords, "grok"}, safe, "Clear 7 ended records? " + control.ClearWarning},
	} {
		status, got := control.Status{Providers: []control.Provider{{ID: "grok", EndedRecords: new(7), Sessions: []control.Session{c.session}}}}, ""
		if q := c.intent.Question(status); q != nil {
			got = q.Title + " " + q.Body
		}
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%v with %+v: got %q, want %q", c.intent, c.session, got, c.want)
		}
	}
}
