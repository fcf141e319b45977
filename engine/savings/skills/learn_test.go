package skills

import (
	"slices"
	"testing"

	"gateway/engine/client/codex/codextest"
)

func observe(all ...codextest.Items) Observation { return Observe(codextest.Request(all...)) }

func failed(command string) codextest.Items { return codextest.Run(command, 1, "") }
func worked(command string) codextest.Items { return codextest.Run(command, 0, "") }
func missing(command string) codextest.Items {
	return codextest.Run(command, 127, "command not found")
}

var pytest = Fix{"pytest", "python -m pytest"}

func TestOrdinaryFixesAreLearntWithoutTheirArguments(t *testing.T) {
	for _, tt := range []struct {
		failed, worked string
		want           Fix
	}{
		{"pytest", "python -m pytest", pytest},
		{"pytest -q tests/test_auth.py::test_user_registration_v2", "python -m pytest -q tests/test_auth.py::test_user_registration_v2", pytest},
		{`pytest -k "a or b" 2>&1`, `python -m pytest -k "a or b" 2>&1`, pytest},
		{"pytest", "PYTHONPATH=src pytest", Fix{"pytest", "PYTHONPATH=src pytest"}},
		{"pytest -x", ".venv/bin/pytest -x", Fix{"pytest", ".venv/bin/pytest"}},
		{"python a.py", "python3.12 a.py", Fix{"python", "python3.12"}},
		{"npm run test:e2e", "yarn run test:e2e", Fix{"npm run test:e2e", "yarn run test:e2e"}},
		{"npm install", "npm install --legacy-peer-deps", Fix{"npm install", "npm install --legacy-peer-deps"}},
		{"npm test", "NODE_ENV=development npm test", Fix{"npm test", "NODE_ENV=development npm test"}},
		{"cargo test -p core", "cargo test --no-default-features -p core", Fix{"cargo test", "cargo test --no-default-features"}},
		{"go test ./...", "CGO_ENABLED=0 go test ./...", Fix{"go test", "CGO_ENABLED=0 go test"}},
		{"go test ./...", "go test -p=1 ./...", Fix{"go test", "go test -p=1"}},
		{"make", "make -j1", Fix{"make", "make -j1"}},
		{"rspec", "bundle exec rspec", Fix{"rspec", "bundle exec rspec"}},
	} {
		if got := observe(failed(tt.failed), worked("ls"), worked(tt.worked)).Fixes; !slices.Equal(got, []Fix{tt.want}) {
			t.Errorf("%s, then %s: got %q", tt.failed, tt.worked, got)
		}
	}
}

func TestWhatProvesNothingIsNotLearnt(t *testing.T) {
	refused := codextest.Tool("exec_command", `{"cmd":"pytest"}`, "exec_command failed: rejected by user")
	for name, o := range map[string]Observation{
		"the same command":     observe(failed("pytest"), worked("pytest")),
		"an unrelated command": observe(failed("pytest"), worked("make")),
		"nothing failed":       observe(worked("pytest"), worked(pytest.Worked)),
		"an edit between":      observe(failed("pytest"), codextest.Patch(), worked(pytest.Worked)),
		"an edit alongside":    observe(failed("pytest"), codextest.Together(codextest.Patch(), worked(pytest.Worked))),
		"fewer tests":          observe(failed("pytest"), worked("pytest tests/a.py")),
		"a filter":             observe(failed("go test ./..."), worked("go test -run One ./...")),
		"a wider search":       observe(failed("grep x a"), worked("grep -i x a")),
		"the user said no":     observe(refused, worked(pytest.Worked)),
		"a pipe's exit code":   observe(failed("pytest | grep ok"), worked("python -m pytest | grep ok")),
		"an ignored exit code": observe(failed("pytest"), worked("python -m pytest || true")),
	} {
		if o.Fixes != nil {
			t.Errorf("%s: learnt %q", name, o.Fixes)
		}
	}
}

func TestNothingLikeASecretIsLearnt(t *testing.T) {
	for _, command := range []string{
		"API_KEY=x deploy", "DB=abc deploy", "PIN=12 deploy", "CODE=4821 deploy", "deploy --token=x", "deploy -phunter", "deploy -u -P",
		"deploy --x=hunter", "with hunter2 deploy", "with 482193 deploy", "with ghp_AbCdEfGhIjKlMnOpQrSt deploy", "sudo deploy",
		"with correct-horse-battery-staple deploy", "via me:word@host deploy", "via https://host/hook deploy", "with 'two words' deploy",
	} {
		if got := observe(failed("deploy"), worked(command)).Fixes; got != nil {
			t.Errorf("learnt %q", got)
		}
	}
}
