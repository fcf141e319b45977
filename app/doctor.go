package app

import (
	"errors"

	"gateway/engine/control"
)

type doctorCommand struct{}

func (doctorCommand) Help() string {
	return "It opens a real session and sends it no prompt. The report is safe to paste into a bug report."
}

func (doctorCommand) Run(inv *invocation) error {
	gateway, release, _ := inv.connect() // broken settings are a finding
	defer release()
	report, err := control.Doctor.Call(inv.ctx, gateway, control.None{})
	if err != nil {
		return err
	}
	inv.printf("%s", report)
	if !report.Healthy() {
		return errors.New("some checks failed")
	}
	return nil
}
