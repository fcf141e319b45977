package window

import (
	"testing"

	"fyne.io/fyne/v2/widget"

	"gateway/engine/control"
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
