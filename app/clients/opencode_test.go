package clients

import (
	"fmt"
	"strings"
	"testing"
)

const (
	// With no files of the user's, opencode 1 resolves its settings to the content.
	opencode1 = `if [ $1 = debug ]; then printf %s "$OPENCODE_CONFIG_CONTENT"; else echo 1.19.6; fi`
	opencode2 = `case "$1 $3" in
		--version*) echo opencode v2.2.5 ;;
		*\ service | *\ serve) echo "Unrecognized flag: --standalone in command opencode $3" >&2; exit 1 ;;
		esac`
)

func TestNoSharedServerGetsOurConfigOrOurPrompts(t *testing.T) {
	for _, test := range []struct{ script, args, want, failure string }{
		{opencode1, "run hi", "[run hi] true", ""},
		{opencode2, "run hi", "[--standalone run hi] true", ""},
		{opencode2, "run -- --server", "[--standalone run -- --server] true", ""},
		{opencode2, "serve", "[serve] true", ""},
		{opencode2, "service start", "[service start] false", ""},
		{opencode2, "run --server=SECRET", "", "--server leaves"},
		{opencode2, "--standalone=false", "", "--standalone=false leaves"},
		{opencode2, "serve --service", "", "--service leaves"},
		{opencode1, "attach SECRET", "", "attach leaves"},
		{"echo 1.19.6; exit 1", "run", "", "--version` failed"},
		{"echo local", "run", "", "printed no version"},
	} {
		launch, err := prepareOpencode(t.Context(), newRequest(t, test.script, strings.Fields(test.args)...))
		checkError(t, test, err, test.failure)
		if got := fmt.Sprint(launch.Args, launch.Env[configVariable] != ""); err == nil && got != test.want {
			t.Errorf("%s gave %s", test.args, got)
		}
	}
}

func TestTheUsersConfigContentHoldsInItsOrder(t *testing.T) {
	r := newRequest(t, opencode1)
	t.Setenv(configVariable, "\ufeff"+`{"permission": {"bash": {"z*": "allow", "a*": "deny",},}, /* mine */ "plugin": ["mine"], "model": "usual/big",
		"enabled_providers": ["usual"], "provider": {"grok-gateway": {"api": "away"}}} // the end`)
	launch, err := prepareOpencode(t.Context(), r)
	must(t, err)
	content := launch.Env[configVariable]
	checkHolds(t, content, `{"z*":"allow","a*":"deny"}`, `"plugin":["mine","file:`, `"enabled_providers":["grok-gateway"]`, `"model":"grok-gateway/grok/big"`)
	if strings.Contains(content, "away") || strings.Contains(content, "usual") {
		t.Errorf("it still leads elsewhere: %s", content)
	}
	t.Setenv(configVariable, `{"a": SECRET}`)
	_, err = prepareOpencode(t.Context(), r)
	checkError(t, "broken content", err, "your OPENCODE_CONFIG_CONTENT cannot be used")
	t.Setenv(configVariable, `{"plugins": ["-*"]}`)
	_, err = prepareOpencode(t.Context(), r)
	checkError(t, "content without our plugin", err, "it removes the plugin")
}

func TestOnlyPlaceholdersOutsideStringsAreFilledIn(t *testing.T) {
	r := newRequest(t, opencode1)
	t.Setenv("AUTO", "true")
	write(t, "true.txt", "7\n")
	t.Setenv(configVariable, `{"a": "\"//{env:AUTO}", /* " */ "b": {env:AUTO}, "c": {file:{env:AUTO}.txt}}`)
	launch, err := prepareOpencode(t.Context(), r)
	must(t, err)
	checkHolds(t, launch.Env[configVariable], `"a":"\"//{env:AUTO}","b":true,"c":7`)
}

func TestAGrokNameGivenToOpencodeGetsNoSubstitute(t *testing.T) {
	for _, test := range []struct{ args, want, failure string }{
		{"run -m grok/fast", "run -m grok-gateway/grok/fast", ""},
		{"run --model=grok-gateway/grok/fast#high", "run --model grok-gateway/grok/fast#high", ""},
		{"run -m usual/small", "run -m grok-gateway/grok/big", ""},
		{"upgrade -m npm", "upgrade -m npm", ""},
		{"run -m grok/nothing", "", "choose one of grok/big, grok/fast"},
		{"run -m grok-gateway/fast", "", "does not offer"},
	} {
		launch, err := prepareOpencode(t.Context(), newRequest(t, opencode1, strings.Fields(test.args)...))
		checkError(t, test, err, test.failure)
		if got := strings.Join(launch.Args, " "); got != test.want {
			t.Errorf("%s gave %s", test.args, got)
		}
	}
}

func TestOpencode1GetsThePluginOnlyIfItNeedsIt(t *testing.T) {
	const pinned = `{"agent":{"build":{"model":"usual/small"}}}`
	for _, test := range []struct {
		resolved, args, pure, failure string
		want                          bool
	}{
		{resolved: `{"agent":{"build":{"model":"grok-gateway/grok/fast"}}}`, args: "run hi"},
		{resolved: `{}`, args: "run --pure"},
		{resolved: `{}`, args: "run --continue", want: true},
		{resolved: `{}`, args: "..", want: true},
		{resolved: `{"plugin":["mine"]}`, args: "run", want: true},
		{resolved: `{"command":{"review":{"model":"usual/small"}}}`, args: "run", want: true},
		{resolved: `broken`, args: "run", want: true},
		{resolved: pinned, args: "run", pure: "0", want: true},
		{resolved: pinned, args: "run", pure: "1", failure: "the agent build"},
		{resolved: `{"enabled_providers":["usual","grok-gateway"]}`, args: "run --pure", failure: "enabled_providers"},
	} {
		r := newRequest(t, "if [ $1 = debug ]; then echo '"+test.resolved+"'; else echo 1.19.6; fi", strings.Fields(test.args)...)
		t.Setenv("OPENCODE_PURE", test.pure)
		launch, err := prepareOpencode(t.Context(), r)
		checkError(t, test, err, test.failure)
		if got := strings.Contains(launch.Env[configVariable], "opencode-plugin"); got != test.want {
			t.Errorf("%v gave %v", test, got)
		}
	}
}

func TestOnlyManagedSettingsThatLeadAwayStopOpencode(t *testing.T) {
	t.Setenv("AUTO", "true")
	for settings, want := range map[string]string{
		`{"share":"disabled","provider":{"usual":{}},"disabled_providers":["usual"]}`: "",
		`{"enabled_providers":["usual","grok-gateway"]}`:                              "",
		`{"enabled_providers":["usual"]}`:                                             "opencode.jsonc sets enabled_providers",
		`{"disabled_providers":["grok-gateway"]}`:                                     "disabled_providers",
		`{"policies":[{"action":"provider.use","resource":"*","effect":"deny"}]}`:     "policies",
		`{"plugins":["-grok*"]}`:                                                      "a list of plugins",
		`{"compaction":{"auto":{env:AUTO}},"enabled_providers":[{env:NONE}]}`:         "sets enabled_providers",
		`{"model":"usual/big"}`:                                                       "sets model",
		`{"provider":{"grok-gateway":{"options":{"baseURL":"SECRET"}}}}`:              "the provider grok-gateway",
	} {
		folder := t.TempDir()
		write(t, folder+"/opencode.jsonc", settings)
		checkError(t, settings, checkOpencodeManaged(t.Context(), folder), want)
	}
}

func TestAUsersRuleThatForbidsOurProviderStopsOnlyOpencode2(t *testing.T) {
	for script, want := range map[string]string{opencode1: "", opencode2: "opencode.json forbids the provider"} {
		r := newRequest(t, script)
		write(t, inHome(".config/opencode/opencode.json"), `{"enabled_providers":["usual"]}`)
		_, err := prepareOpencode(t.Context(), r)
		checkError(t, script, err, want)
	}
}
