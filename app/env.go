package app

import (
	"maps"
	"slices"
	"strings"
)

type envCommand struct{}

func (envCommand) Help() string {
	return `It starts the gateway if it is down, and chooses resumable mode unless the settings name a mode. The lines hold the gateway's token.

Example:

	eval "$(gateway env)" && python script.py`
}

func (envCommand) Run(inv *invocation) error {
	// A shell evaluates all of the output, so everything else goes beside it.
	aside := *inv
	aside.out, aside.unattended = inv.errOut, true
	r, err := aside.newRequest(false)
	if err != nil {
		return err
	}
	variables := r.ScriptEnv()
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		inv.printf("export %s=%s\n", name, shellQuoted(variables[name]))
	}
	return nil
}

func shellQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
