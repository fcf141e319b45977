package window

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2/widget"

	"gateway/engine/control"
	"gateway/engine/turn"
)

func withNothing() control.Status {
	status := healthy(0)
	status.Codex, status.Providers[0].SignedIn = control.Codex{}, false
	status.Providers[0].CLI = control.CLI{Trouble: &control.Notice{Remedy: turn.Remedy{Action: turn.InstallCLI}}}
	return status
}

func TestTheChecklistLeadsFromNothingToCodex(t *testing.T) {
	r := open(t, withNothing())
	record(r, "install", control.InstallCLI, "")
	record(r, "at login", control.SetLaunchAtLogin, control.None{})
	if !r.button("Sign In…").Disabled() {
		t.Error("with no CLI, only the first step should be on offer")
	}
	r.tap("Install")
	r.called("install tested")
	status := withNothing()
	status.Installation = &control.Installation{Stage: control.Unpacking, Share: 0.7}
	r.set(status)
	r.see("Unpacking the Grok CLI… 70%")
	r.see("Asking Grok for a code")
	r.called("login grok")

	status = withLogin(control.Login{State: control.LoginSucceeded})
	status.Codex = control.Codex{}
	r.set(status)
	r.see(control.ResumablePrice) // so the dialog has closed by itself
	r.tap("Set Up Codex")
	r.called("codex { false false  }")
	r.set(healthy(0))
	r.see("codex -p grok")
	boxes := onShow[*widget.Check](r)
	boxes[len(boxes)-1].SetChecked(true)
	r.called("at login true")
}

func TestWithNoNPMTheChecklistSendsForNode(t *testing.T) {
	status := withNothing()
	status.Providers[0].CLI.NeedsNode = true
	r := open(t, status)
	r.see("Install Node.js, and then choose Install.")
	r.tap("Get Node.js")
	r.called("browse " + nodeDownloads)
}

func TestARejectedCLIIsReplacedInOneClickAndNoMessageShowsMarkup(t *testing.T) {
	status := healthy(0)
	status.Notices = []control.Notice{{
		Provider: "grok", Severity: turn.Fault, Detail: "Send `carry over`, or raise the limit (grokSessions.max).",
		Remedy: turn.Remedy{Action: turn.InstallLatest},
	}}
	r := open(t, status)
	record(r, "install", control.InstallCLI, "It is in.")
	r.see("Send carry over, or raise the limit.")
	for _, shown := range onShow[*text](r) {
		if strings.Contains(shown.segment.Text, "`") {
			t.Errorf("it shows %q", shown.segment.Text)
		}
	}
	r.tap("Install the Latest CLI")
	r.called("install latest")
	r.see("It is in.")
}
