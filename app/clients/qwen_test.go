package clients

import (
	"fmt"
	"strings"
	"testing"
)

// newQwenRequest has an administrator's file in the home folder, if there is content for one.
func newQwenRequest(t *testing.T, system string, args ...string) Request {
	t.Helper()
	r := newRequest(t, "", args...)
	t.Setenv(qwenSystemVariable, inHome("etc/settings.json"))
	if system != "" {
		write(t, inHome("etc/settings.json"), system)
	}
	return r
}

func TestQwenKeepsTheSetUpAndLosesOtherProviders(t *testing.T) {
	r := newQwenRequest(t, `{"permissions": {"deny": ["Bash(rm *)"]}, "memory": {"enableManagedAutoMemory": true}}`, "-m", "openai:fast", "hi")
	write(t, inHome(".qwen/settings.json"), `{"modelProviders": {"anthropic": [{"id": "big"}]}, "env": {"NO_PROXY": "intranet"},
		"agents": {"modelGrades": {"cheap": "anthropic:small"}}}`)
	write(t, ".qwen/settings.json", `{"modelProviders": {"office": [{"id": "x"}]}}`)
	write(t, ".qwen/agents/scout.md", "---\nmodel: 'usual'\n---\nmodel: prose")
	write(t, ".qwen/agents/plain.md", "---\nname: plain\n---\nmodel: gemini:prose")
	launch, err := prepareQwen(t.Context(), r)
	must(t, err)
	settings := read(launch.Env[qwenSystemVariable])
	checkHolds(t, settings, `"deny":["Bash(rm *)",`, `"enableManagedAutoMemory":false`, `"anthropic":[]`, `"office":[]`, `"cheap":"grok/fast"`,
		`"name":"grok/fast"`, `"contextWindowSize":256000`, `"id":"usual"`, `"extra_body":{"model":"grok/fast"}`, `"approvalMode":"default"`)
	checkHolds(t, fmt.Sprint(launch.Args, launch.Env), "[-m grok/fast hi]", "NO_PROXY:intranet,127.0.0.1", inHome("etc/system-defaults.json"))
	if strings.Contains(settings, `"TOKEN"`) || strings.Contains(settings, "prose") {
		t.Errorf("the settings hold too much: %s", settings)
	}

	// A launch inside this one takes our file for an administrator's.
	t.Setenv(qwenSystemVariable, launch.Env[qwenSystemVariable])
	_, err = prepareQwen(t.Context(), r)
	must(t, err)
}

func TestQwenStopsWhereItCouldLeaveGrok(t *testing.T) {
	for _, test := range []struct{ args, file, content, failure string }{
		{"--bare", "", "", "--bare could take"},
		{"--openaiApiKey=SECRET", "", "", "--openaiApiKey could take"},
		{"--auth-type gemini", "", "", "--auth-type could take"},
		{"-ym usual", "", "", "-ym could take"},
		{"attach", "", "", "attach could take"},
		{"-- --bare", "", "", ""},
		{"-m grok/fats", "", "", "offers no model"},
		{"--sandbox docker", "", "", "in a container"},
		{"--sandbox=false", "", "", ""},
		{"", ".qwen/settings.json", `{"tools": {"sandbox": "podman"}}`, "in a container"},
		{"", ".env", "QWEN_SANDBOX=docker", "in a container"},
		{"", ".qwen/agents/a.md", "---\nmodel: anthropic:big\n---", "a.md names the model anthropic:big"},
		{"", "system", `{"security": {"auth": {"enforcedType": "qwen-oauth"}}}`, "sets security.auth.enforcedType"},
		{"", "system", `{"security": {"auth": {"enforcedType": "openai"}}}`, ""},
		{"", "system", `{"model": {"name": "usual"}}`, "sets model.name"},
		{"", "system", `{"modelProviders": {"openai": [{"id": "usual"}]}}`, "sets modelProviders"},
		{"", "system", `{"model": SECRET}`, "no telling"},
	} {
		r := newQwenRequest(t, "", strings.Fields(test.args)...)
		if test.file != "" {
			write(t, strings.Replace(test.file, "system", inHome("etc/settings.json"), 1), test.content)
		}
		_, err := prepareQwen(t.Context(), r)
		checkError(t, test, err, test.failure)
	}
}

func TestAPickInQwenIsUndone(t *testing.T) {
	const (
		mine   = `{ "model": {"name": "usual"}, "a": 1 }`
		picked = `"model": {"name": "grok/fast", "baseUrl": "here"}, "security": {"auth": {"selectedType": "openai"}}`
	)
	for _, test := range []struct{ name, before, during, want string }{
		{"the chat's model", mine, `{"a": 1, ` + picked + `}`, mine},
		{"with another change", mine, `{"a": 2, ` + picked + `}`, `{"a": 2, "model": {"name": "usual"}}`},
		{"a side model", mine, `{"model": {"name": "usual"}, "a": 1, "fastModel": "openai:grok/fast\u0000here"}`, mine},
		{"an agent's name for Grok", mine, `{"model": {"name": "pinned", "baseUrl": "ENDPOINT"}, "a": 1}`, mine},
		{"the same name, picked elsewhere", mine, `{"model": {"name": "pinned"}}`, `{"model": {"name": "pinned"}}`},
		{"no file before", "", `{` + picked + `}`, "no file"},
		{"a change made elsewhere", mine, `{"model": {"name": "other"}}`, `{"model": {"name": "other"}}`},
		{"half written", mine, `{` + picked, `{` + picked},
	} {
		for _, folder := range []string{"home", "project"} {
			r, path := newQwenRequest(t, ""), ".qwen/settings.json"
			if folder == "home" {
				path = inHome(path)
			}
			write(t, ".qwen/agents/a.md", "---\nmodel: pinned\n---")
			if test.before != "" {
				write(t, path, test.before)
			}
			launch, err := prepareQwen(t.Context(), r)
			must(t, err)
			write(t, path, strings.ReplaceAll(test.during, "ENDPOINT", r.Endpoint))
			ended := make(chan struct{})
			close(ended)
			if remarks := launch.Tend(ended); read(path) != test.want || remarks != nil {
				t.Errorf("%s, in the %s: the file is %q, with %v", test.name, folder, read(path), remarks)
			}
		}
	}
}
