package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

func TestASecondAccountIsAddedResumedOnAndRemoved(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", `"mode": "resumable" /* mine */`)
	home := filepath.Join(m.state, "grok-home-work")
	m.must(m.backend.Point(home, groktest.Habits{}))
	m.start()
	m.backend.Change(func(a *scripted.Account) { a.Approval = "access_denied" })
	m.contains(m.run(1, "accounts", "add", "work"), "denied", "gateway login work")
	m.contains(m.run(0, "accounts"), "signed out")
	m.backend.Change(func(a *scripted.Account) { a.Approval = "" })
	m.contains(m.run(0, "accounts", "add", "work"), "Signed in.")
	m.contains(m.run(1, "accounts", "add", "work"), "already")
	m.contains(m.run(0, "models"), "work/grok-4.7")

	chat := m.chat()
	chat.Model, chat.Originator, chat.Metadata = "work/grok-4.7", "codex_cli_rs", "{}"
	folder := filepath.Join(m.root, "elsewhere")
	m.must(os.Mkdir(folder, 0o700))
	m.say(chat, groktest.InFolder(folder), user("CANARY"))
	codex := filepath.Join(m.user, ".local/bin/codex")
	m.had(codex, "#!/bin/sh\necho \"in $(pwd -P) with $*\"\n")
	m.must(os.Chmod(codex, 0o700))
	m.contains(m.run(1, "resume", "--", "go"), "no conversation to resume")
	m.contains(m.run(1, "resume", "abc", "go"), "after --")
	m.project = folder
	m.contains(m.run(0, "resume", "--", "go"), "elsewhere with -p grok resume "+chat.Thread+` -c model="work/grok-4.7"`)

	m.contains(m.run(1, "accounts", "remove", "work"), "saved conversations", "nothing was changed")
	m.run(0, "accounts", "remove", "work", "--yes")
	_, err := os.Stat(filepath.Join(home, "auth.json"))
	m.equal("whether the credential has gone", os.IsNotExist(err), true)
	m.equal("the files that hold the conversation", m.filesHolding("CANARY"), []string{})
	m.contains(m.read(m.settingsPath()), "/* mine */")
	m.equal("whether the first is signed in", m.status().SignedIn, true)
}
