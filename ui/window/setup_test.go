package window

import (
	"context"
	"testing"

	"fyne.io/fyne/v2/widget"

	"gateway/engine/control"
	"gateway/ui/intent"
)

func TestSetUpNamesAModeOnlyWhenTheBoxIsChanged(t *testing.T) {
	for keepsMode, changed := range map[bool]string{false: "live", true: "resumable"} {
		status := healthy(0)
		status.Codex = control.Codex{KeepsMode: keepsMode}
		r := open(t, status)
		box := onShow[*widget.Check](r)[0]
		if box.Checked == keepsMode {
			t.Errorf("with live mode named: %v, the box is ticked: %v", keepsMode, box.Checked)
		}
		box.SetChecked(!box.Checked)
		r.tap("Set Up Codex")
		r.called("codex {" + changed + " false false  }")
	}
}

func TestSomeoneWithoutCodexIsAllSet(t *testing.T) {
	status := healthy(0)
	status.Codex = control.Codex{Missing: true}
	r := open(t, status)
	control.GetConnection.Handle(r.hub, func(context.Context, control.None) (control.Connection, error) {
		return control.Connection{Launchers: []control.Launcher{{Client: "Claude Code", Command: "gateway claude"}}}, nil
	})
	r.w.Handle(intent.Intent{Verb: intent.SetUpCodex})
	r.see("All set. Start Claude Code")
}
