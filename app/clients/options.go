package clients

import (
	"fmt"
	"slices"
	"strings"
)

// options are the arguments ahead of "--". What follows it is the user's text.
func options(args []string) []string {
	if end := slices.Index(args, "--"); end >= 0 {
		return args[:end]
	}
	return args
}

// hasOption finds an option, with or without "=VALUE".
func hasOption(args []string, option string) bool {
	return slices.ContainsFunc(options(args), func(arg string) bool { return arg == option || strings.HasPrefix(arg, option+"=") })
}

// rewriteOption gives each "OPTION VALUE" and "OPTION=VALUE" the value that replace returns.
// The option keeps its place, where it may be what ends the list of the option before it.
func rewriteOption(args []string, option string, replace func(value string) (string, error)) (rest []string, err error) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch name, value, joined := strings.Cut(arg, "="); {
		case arg == "--":
			return append(rest, args[i:]...), nil
		case name != option:
		case joined:
			rest = append(rest, option)
			arg, err = replace(value)
		case i+1 < len(args):
			rest, i = append(rest, option), i+1
			arg, err = replace(args[i])
		default:
			err = fmt.Errorf("%s needs a value", option)
		}
		if err != nil {
			return nil, err
		}
		rest = append(rest, arg)
	}
	return rest, nil
}

// isOn reads the value of a switch.
func isOn(value string) bool {
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(value))
}
