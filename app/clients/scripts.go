package clients

import (
	"os"
	"regexp"
	"strings"
)

// shellName matches the names that a shell can export. An environment may hold any other.
var shellName = regexp.MustCompile(`^\w+$`)

// ScriptEnv is the variables that lead both makers' SDKs to the gateway, whatever the
// environment holds already.
func (r Request) ScriptEnv() map[string]string {
	env := r.direct()
	env["OPENAI_API_KEY"], env["ANTHROPIC_API_KEY"] = r.Token, r.Token
	// Some libraries take the makers' keys with an address under a name of their own.
	for _, name := range []string{"OPENAI_BASE_URL", "OPENAI_API_BASE"} {
		env[name] = r.Endpoint
	}
	for _, name := range []string{"ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE", "ANTHROPIC_API_URL"} {
		env[name] = r.claudeAddress()
	}
	// OpenAI Agents would send OpenAI the prompts and the token, as traces.
	env["OPENAI_AGENTS_DISABLE_TRACING"] = "1"
	for _, name := range variableNames(nil) {
		switch {
		case os.Getenv(name) == "" || !shellName.MatchString(name):
		case name == "ANTHROPIC_AUTH_TOKEN": // a blank one would still be sent
			env[name] = r.Token
		case name == "OPENAI_API_TYPE", strings.HasPrefix(name, "AZURE_OPENAI_"):
			env["OPENAI_API_TYPE"] = "openai"
		case name == "OPENAI_PROXY", name == "ANTHROPIC_PROXY", isProviderSwitch(name): // NO_PROXY does not hold for these
			env[name] = ""
		}
	}
	return env
}
