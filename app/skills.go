package app

import (
	"errors"
	"fmt"

	"gateway/engine/config"
	"gateway/engine/savings/skills"
	"gateway/ui/words"
)

type skillCommands struct {
	List   listSkillsCommand   `cmd:"" default:"1" help:"List the facts, by project. This is the default."`
	Forget forgetSkillsCommand `cmd:"" help:"Delete one fact, or all of them."`
}

type listSkillsCommand struct{}

func (listSkillsCommand) Run(inv *invocation, settings *config.Config) error {
	facts, err := skills.Open(settings.StateDirectory).Facts()
	if err != nil {
		return err
	}
	if !settings.Savings.MicroSkills {
		inv.printf("Micro-skills are off. To turn them on, set savings.microSkills in %s.\n", inv.settingsPath)
	}
	if len(facts) == 0 {
		inv.printf("Nothing has been learned.\n")
		return nil
	}
	rows := []string{"ID\tPROJECT\tSEEN\tFACT"}
	for _, f := range facts {
		rows = append(rows, fmt.Sprintf("%s\t%q\t%d of %d\t%s", f.ID(), f.Project, len(f.Seen), skills.Confirmations, f.Lesson()))
	}
	inv.printTable(rows...)
	return nil
}

type forgetSkillsCommand struct {
	ID string `arg:"" optional:"" help:"A fact's id, as 'gateway skills' shows it. Without one, every fact goes."`
}

func (c forgetSkillsCommand) Run(inv *invocation, settings *config.Config) error {
	forgotten, err := skills.Open(settings.StateDirectory).Forget(inv.ctx, c.ID)
	if err == nil && c.ID != "" && forgotten == 0 {
		err = errors.New("there is no such fact; `gateway skills` lists them")
	}
	if err == nil {
		inv.printf("Forgot %s.\n", words.Count(forgotten, "fact"))
	}
	return err
}
