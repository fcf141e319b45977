package app

import "github.com/alecthomas/kong"

type helpCommand struct {
	Command []string `arg:"" optional:"" help:"A command, such as 'setup codex'."`
}

// Run puts the flag first, because some commands pass on all that follows them.
func (c helpCommand) Run(parsed *kong.Context) error {
	topic, err := kong.Trace(parsed.Kong, append([]string{"--help"}, c.Command...))
	if err != nil {
		return err
	}
	if topic.Error != nil {
		return topic.Error
	}
	return topic.PrintUsage(false)
}
