package clients

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// startClaude returns a launch, its file of settings, and what ends it.
func startClaude(t *testing.T, r Request) (_ Launch, path string, end func() []string) {
	t.Helper()
	launch, err := prepareClaude(t.Context(), r)
	must(t, err)
	ended := make(chan struct{})
	close(ended)
	return launch, launch.Args[slices.Index(launch.Args, "--settings")+1], func() []string { return launch.Tend(ended) }
}

func TestEveryProviderSwitchIsOffAndNoOtherVariable(t *testing.T) {
	r := newRequest(t, "", `--settings={"env":{"CLAUDE_CODE_USE_GIVEN":1,"MINE":"kept"}}`)
	t.Setenv("CLAUDE_CODE_USE_SHELL", "1")
	t.Setenv("CLAUDE_CODE_USE_NATIVE_FILE_SEARCH", "1")
	t.Setenv("CLAUDE_CONFIG_DIR", inHome("elsewhere"))
	write(t, inHome("elsewhere/settings.json"), `{"env":{"CLAUDE_CODE_USE_USER":"1","AWS_PROFILE":"work","NO_PROXY":"corp"}}`)
	write(t, inHome("elsewhere/.claude.json"), `{"env":{"CLAUDE_CODE_USE_STATE":"1"}}`)
	write(t, ".claude/settings.local.json", `{"env":{"CLAUDE_CODE_USE_LOCAL":true}}`)
	write(t, "below/.claude/settings.json", `{"env":{"CLAUDE_CODE_USE_PROJECT":"1"}}`)
	t.Chdir("below")
	launch, path, end := startClaude(t, r)
	defer end()
	for _, name := range []string{"GIVEN", "SHELL", "USER", "STATE", "LOCAL", "PROJECT", "MANTLE"} {
		checkHolds(t, read(path), `"CLAUDE_CODE_USE_`+name+`":""`)
	}
	checkHolds(t, read(path), `"MINE":"kept"`, `"NO_PROXY":"corp,127.0.0.1"`)
	checkHolds(t, strings.Join(launch.Environ(), "\n"), "CLAUDE_CODE_USE_NATIVE_FILE_SEARCH=1", "CLAUDE_CODE_USE_SHELL=\n")
	if strings.Contains(read(path), "AWS_PROFILE") {
		t.Error("an unrelated variable is overridden")
	}
}

func TestOnlyManagedSettingsThatLeadAwayStopClaude(t *testing.T) {
	const away, home = `{"env":{"ANTHROPIC_BASE_URL":"https://SECRET"}}`, `{"env":{"ANTHROPIC_BASE_URL":"http://127.0.0.1:47650/"}}`
	r := newRequest(t, "")
	for _, test := range []struct{ main, dropIn, want string }{
		{``, `{"model":"opus","permissions":{"deny":["WebFetch"]}}`, ""},
		{`{"env":{"CLAUDE_CODE_USE_BEDROCK":"0","CLAUDE_CODE_USE_POWERSHELL_TOOL":"1","HTTP_PROXY":"p"}}`, ``, ""},
		{`{"env":{"NO_PROXY":"corp"}}`, ``, ""},
		{away, home, ""},
		{away, ``, "managed-settings.json sets ANTHROPIC_BASE_URL"},
		{home, away, "1.json sets ANTHROPIC_BASE_URL"},
		{`{"env":{"ANTHROPIC_BASE_URL":""}}`, ``, "ANTHROPIC_BASE_URL"},
		{``, `{"env":{"CLAUDE_CODE_USE_LATER":1}}`, "CLAUDE_CODE_USE_LATER"},
		{`{"env":{"NO_PROXY":"corp","HTTP_PROXY":"p"}}`, ``, "NO_PROXY"},
		{`{"env":{"NO_PROXY":"corp, 127.0.0.1","HTTP_PROXY":"p"}}`, ``, ""},
		{`{"env":SECRET`, ``, "managed-settings.json sends requests: its JSON is broken at line 1"},
	} {
		write(t, "etc/managed-settings.json", test.main)
		write(t, "etc/managed-settings.d/1.json", test.dropIn)
		checkError(t, test, checkClaudeManaged(t.Context(), r, "etc", newObject()), test.want)
	}
}

func TestTheUsersSettingsAreMergedIntoAFileOfTheRunsOwn(t *testing.T) {
	r := newRequest(t, "", "--add-dir", "a", "--settings", "mine.json", "go", `--settings={"model":"fast","permissions":{"deny":["B"]},"env":{"K":"SECRET"}}`,
		"--", "--settings", "text")
	write(t, "mine.json", "\ufeff"+`{"permissions":{"deny":["A"]},"hooks":{"Stop":[1]},"availableModels":["opus"],"env":{"ANTHROPIC_BASE_URL":"away"}}`)
	launch, path, end := startClaude(t, r)
	r.Args = nil
	_, other, endOther := startClaude(t, r)
	if want := []string{"--add-dir", "a", "--settings", path, "go", "--settings", path, "--", "--settings", "text"}; !slices.Equal(launch.Args, want) {
		t.Errorf("the arguments are %q", launch.Args)
	}
	checkHolds(t, read(path), `"deny":["A","B","WebSearch"]`, `"Stop":[1]`, `"K":"SECRET"`, `"availableModels":["grok/big","grok/fast"]`,
		`"ANTHROPIC_BASE_URL":"http://127.0.0.1:47650"`, `"ANTHROPIC_MODEL":"grok/fast"`, `"CLAUDE_CODE_MAX_CONTEXT_TOKENS":"128000"`)
	end()
	checkHolds(t, read(other), `"deny":["WebSearch"]`)
	endOther()
	checkHolds(t, read(path), "no file")
}

func TestAPathRuleStillMeansTheFolderOfItsOwnFile(t *testing.T) {
	r := newRequest(t, "", "--settings", "rules/mine.json", `--settings={"permissions":{"ask":["Edit(/b)"]}}`)
	write(t, "rules/mine.json", `{"permissions":{"deny":["Read(/a/**)","Read(//etc)","Read(./c)","Bash(/bin/rm)"]},"sandbox":{"filesystem":{"denyRead":["./d","~/e"]}}}`)
	_, path, end := startClaude(t, r)
	defer end()
	here, _ := os.Getwd()
	rules := here + "/rules"
	checkHolds(t, read(path), `"Read(/`+rules+`/a/**)","Read(//etc)","Read(./c)","Bash(/bin/rm)"`, `"Edit(/b)"`, `["`+rules+`/d","~/e"]`)
}

func TestBadArgumentsForClaudeAreNamed(t *testing.T) {
	r := newRequest(t, `echo '{"apiProvider":"foundry"}'`)
	for want, args := range map[string][]string{
		"--settings needs a value":        {"--settings"},
		"none.json: no such file":         {"--settings", "none.json"},
		"broken at line 1":                {"--settings", `{"a":SECRET}`},
		"permissions.deny must be a list": {"--settings", `{"permissions":{"deny":"SECRET"}}`},
		"would ignore them":               {"--settings", `{"cleanupPeriodDays":"SECRET"}`},
		`no model "grok/slip"`:            {"--settings", `{"model":"grok/slip"}`},
		"start tmux yourself":             {"-w", "x", "--tmux=classic"},
		"--cloud runs the chat away":      {"--cloud", "go"},
		`no model "grok/typo"`:            {"--model=grok/typo"},
	} {
		r.Args = args
		_, err := prepareClaude(t.Context(), r)
		checkError(t, args, err, want)
	}
	if left, _ := os.ReadDir(filepath.Join(r.StateDir, "claude-runs")); len(left) > 0 {
		t.Error("a run that never started has left its folder")
	}
}

func TestABackgroundSessionKeepsItsSettingsAndItsServiceGetsNoToken(t *testing.T) {
	launch, path, end := startClaude(t, newRequest(t, "", "--bg", "go"))
	write(t, inHome(".claude/jobs/1/state.json"), path)
	end()
	checkHolds(t, read(path), "TOKEN")
	if slices.Contains(launch.Environ(), "ANTHROPIC_AUTH_TOKEN=TOKEN") {
		t.Error("the token is in the environment")
	}
}

func TestAPickInSlashModelIsPutBack(t *testing.T) {
	const mine = "{ \"a\":1,\t\"model\":\"sonnet\" }"
	for _, test := range []struct{ name, before, during, typed, want string }{
		{"laid out afresh", mine, "{\n  \"model\": \"grok/fast\",\n  \"a\": 1\n}\n", "", mine},
		{"Default", mine, `{"a":1}`, "", mine},
		{"with another change", mine, `{"a": 2, "model": "grok/fast[1m]"}`, "", `{"a": 2, "model": "sonnet"}`},
		{"Default with another change", mine, "{\n  \"a\": 2\n}", "", "{\n  \"model\": \"sonnet\",\n  \"a\": 2\n}"},
		{"no key before", `{}`, "{\n  \"a\": 2,\n  \"model\": \"grok/big\"\n}", "", "{\n  \"a\": 2\n}"},
		{"no file before", "", `{"model":"grok/fast"}`, "", "no file"},
		{"an alias typed here", mine, `{"a":1,"model":"opus"}`, "/model opus", mine},
		{"the same in capitals", mine, `{"a":1,"model":"opus"}`, "/model Opus", mine},
		{"the same through /config", mine, `{"a":1,"model":"opus"}`, "/config model=opus", mine},
		{"a change made elsewhere", mine, `{"model":"opus"}`, "hello", `{"model":"opus"}`},
		{"half written", mine, `{"model":"grok/fast"`, "", `{"model":"grok/fast"`},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := newRequest(t, "")
			link, file := inHome(".claude/settings.json"), inHome("dotfile")
			here, _ := os.Getwd()
			write(t, inHome(".claude/history.jsonl"), `{"display":"`+test.typed+`","timestamp":9000000000000,"project":"`+here+`"}`)
			must(t, os.Symlink(file, link))
			if test.before != "" {
				write(t, file, test.before)
			}
			_, _, end := startClaude(t, r)
			write(t, file, test.during)
			must(t, os.Chmod(file, 0o644))
			end()
			if _, err := os.Readlink(link); read(file) != test.want || err != nil {
				t.Errorf("the file is %q, and its link: %v", read(file), err)
			}
			if info, err := os.Stat(file); err == nil && info.Mode().Perm() != 0o644 {
				t.Errorf("its mode is %v", info.Mode())
			}
		})
	}
}

func TestTheNextLaunchClearsUpAfterOneThatWasKilled(t *testing.T) {
	r := newRequest(t, "")
	file := inHome(".claude/settings.json")
	write(t, file, `{"model":"sonnet"}`)
	killed := newClaudeRun(r)
	must(t, killed.begin(t.Context(), nil))
	write(t, file, `{"model":"grok/fast"}`)
	killed.unlock()
	_, _, end := startClaude(t, r)
	defer end()
	checkHolds(t, read(file), "sonnet")
	checkHolds(t, read(killed.settingsPath()), "no file")
}

func TestTheStatusLineShowsTheAllowanceUnlessTheUserHasOne(t *testing.T) {
	for _, own := range []string{"", ".claude/settings.local.json"} {
		r := newRequest(t, "")
		r.StatusCommand = "ALLOWANCE"
		if own != "" {
			write(t, own, `{"statusLine": {"type": "command", "command": "mine"}}`)
		}
		_, path, end := startClaude(t, r)
		if strings.Contains(read(path), "ALLOWANCE") != (own == "") {
			t.Errorf("with %q, the settings are %s", own, read(path))
		}
		end()
	}
}
