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
	var gateway control.Gateway = inv.socket()
	if !inv.socket().Running(inv.ctx) {
		s := newService(inv)
		defer s.close()
		_ = s.engine.Reload() // broken settings are a finding
		gateway = s.hub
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
