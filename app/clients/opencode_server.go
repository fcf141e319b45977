package clients

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// An opencodeServer is what would make the model requests of an opencode command.
type opencodeServer uint8

const (
	// builtIn is opencode 1, where each command makes its own.
	builtIn opencodeServer = iota
	// standalone is a private server, in place of opencode 2's shared service. That keeps
	// the environment of whichever command started it, for every command after.
	standalone
	// itself is a command of opencode 2's that is a server.
	itself
	// usersService is for the commands that only manage opencode 2, and so must be given
	// nothing that its service could inherit.
	usersService
)

var (
	opencodeVersion   = regexp.MustCompile(`(?m)^(opencode v)?(\d+)\.\d+\.\d+`)
	refusesStandalone = regexp.MustCompile(`Unrecognized flag: --standalone in command \S+ (\S+)`)
)

// findOpencodeServer asks opencode which commands take --standalone, as a list of ours
// would fall behind.
func findOpencodeServer(ctx context.Context, r Request) (opencodeServer, error) {
	if option := sharedServerOption(r.Args); option != "" {
		return 0, fmt.Errorf("%s leaves the requests to a server that other runs share, so nothing was started; leave it out, or run plain opencode", option)
	}
	out, _, err := ask(ctx, r.Program, Launch{Args: []string{"--version"}})
	switch version := opencodeVersion.FindStringSubmatch(out); {
	case err != nil:
		return 0, fmt.Errorf("`%s --version` failed, and only the version tells how to keep it on Grok: %w", r.Program, err)
	case version == nil:
		return 0, fmt.Errorf("`%s --version` printed no version, and only that tells how to keep it on Grok", r.Program)
	case version[1] == "" && (version[2] == "0" || version[2] == "1"):
		return builtIn, nil
	}
	help, complaint, _ := ask(ctx, r.Program, Launch{Args: append([]string{"--standalone", "--help"}, options(r.Args)...)})
	switch command := refusesStandalone.FindStringSubmatch(complaint + help); {
	case command == nil:
		return standalone, nil
	case command[1] == "serve" || command[1] == "acp":
		return itself, nil
	default:
		return usersService, nil
	}
}

// sharedServerOption finds an argument that asks for a server which is not this run's own.
func sharedServerOption(args []string) string {
	for i, arg := range options(args) {
		switch name, value, joined := strings.Cut(arg, "="); {
		case slices.Contains([]string{"--server", "--attach", "--service", "--no-standalone"}, name), i == 0 && arg == "attach":
			return name
		case name == "--standalone" && joined && value != "true":
			return arg
		}
	}
	return ""
}
