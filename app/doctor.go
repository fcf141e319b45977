package app

import (
	"errors"

	"gateway/engine/control"
)

type doctorCommand struct {
	SelfTest bool `help:"Run the Grok CLI's self-test again, in place of showing its last result."`
}

func (doctorCommand) Help() string {
	return "It opens a real session and sends it no prompt. The report is safe to paste into a bug report."
}

func (c doctorCommand) Run(inv *invocation) error {
	gateway, _ := inv.connect() // broken settings are a finding
	if c.SelfTest {
		if _, err := control.TestCLI.Call(inv.ctx, gateway, true); err != nil {
			return err
		}
	}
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
