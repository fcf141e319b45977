package codexsetup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestUndoRestoresEveryByte(t *testing.T) {
	for name, config := range map[string]string{
		"ordinary":         "# mine\nmodel   = \"gpt-6\" # why\nmodel_reasoning_effort = \"xhigh\"\nweb_search = \"live\"\n\n[features]\ninstant_interrupt = true\n",
		"only a comment":   "# mine",
		"empty":            "",
		"blank":            "\n",
		"no final newline": "[projects.\"/a.b\"]\ntrust_level = \"trusted\"",
		"Windows":          "\uFEFFmodel = 'gpt-6'\r\n[tui]\r\n",
		"subtables":        "[tui.notices]\nseen = 1\n\n[features.x]\non = true\n",
		"inline tables":    "features = {a=true}\ntui = {}\nmodel_providers = { other = { name = 'x' } }\n",
		"dotted keys":      "features.a = true\nmodel_providers.other.name = 'x'\n",
		"an earlier proxy": "model_provider = \"grok\"\nmodel = \"grok-4\"\n[model_providers.grok]\nname = \"Mine\"\nbase_url = \"http://localhost:9\"\n",
	} {
		t.Run(name, func(t *testing.T) {
			c := newCodex(t, "")
			c.put(configName, config)
			c.install(configName)
			c.want(configName, "model_provider='grok'", "model='grok/a'", "tui.auto_recap=false", interruptKey+"=false")
			c.target.Steerable, c.target.Token = true, "new"
			c.install(configName)
			c.undo()
			c.wantText(configName, config)
			if c.Done() {
				t.Error("the record is still there")
			}
		})
	}
}

func TestUndoingTheDefaultSparesTheProfile(t *testing.T) {
	const config = "model = 'gpt-6' # mine\n"
	c := newCodex(t, config)
	c.install(profileName)
	c.install(configName)
	c.must(c.UndoDefault(c.Context(), c.home))
	c.wantText(configName, config)
	if files := c.Installed(); len(files) != 1 || files[0].Default || !files[0].Exempt {
		t.Errorf("what is left is %+v", files)
	}
}

func TestUndoLeavesOnlyAProfileThatStopsCodex(t *testing.T) {
	c := newCodex(t, "")
	c.install(profileName)
	c.install(configName)
	c.change(profileName, "model='grok/b'", "model_reasoning_effort='low'")
	c.undo()
	if left, _ := os.ReadDir(c.home); len(left) != 1 {
		t.Errorf("left %v", left)
	}
	c.wantText(profileName, "model_provider = "+string(undoneID.value())+"\n")
}

func TestHandEditsALinkAndTheSignInSurviveUndo(t *testing.T) {
	const added = "\n# mine\n[mcp_servers.a]\ncommand = 'a'\n"
	c := newCodex(t, "")
	c.put("auth.json", "ChatGPT")
	c.must(os.Symlink(filepath.Join(t.TempDir(), "dotfile"), c.file(configName)))
	c.put(configName, "model = 'gpt-6'\n")
	c.install(configName)
	c.change(configName, "web_search='live'", "features.mine=true")
	c.put(configName, c.text(configName)+added)
	c.undo()
	c.wantText(configName, "model = 'gpt-6'\nweb_search = 'live'\n\n[features]\nmine = true\n"+added)
	c.wantText("auth.json", "ChatGPT")
	_, err := os.Readlink(c.file(configName))
	c.must(err)
}

func TestUndoReturnsToTheUsersLatestProvider(t *testing.T) {
	for _, setUpAgain := range []bool{false, true} {
		c := newCodex(t, "model = 'gpt-5'\n")
		c.install(configName)
		latest := []string{"model='gpt-6'", "model_provider='azure'", "model_reasoning_effort='xhigh'"}
		c.change(configName, latest...)
		if setUpAgain {
			c.install(configName)
		}
		c.undo()
		c.want(configName, append(latest, providerTable+".name=")...)
	}
}

func TestUndoNeverLeavesCodexWithAProviderThatIsGone(t *testing.T) {
	for _, setUpAgain := range []bool{false, true} {
		c := newCodex(t, "model = 'gpt-6'\n")
		c.install(configName)
		c.change(configName, providerTable+"=")
		if setUpAgain {
			c.install(configName)
		}
		c.undo()
		c.wantText(configName, "model = 'gpt-6'\n")
	}
}

func TestWithTheRecordLostUndoTakesOnlyWhatIsPlainlyOurs(t *testing.T) {
	c := newCodex(t, "a = 1\n")
	c.install(configName)
	c.change(configName, "web_search='live'")
	c.must(os.Remove(c.path))
	c.undo()
	c.wantText(configName, "a = 1\nweb_search = 'live'\n")
}

// The fixtures are frozen: every later release must be able to undo this set-up.
func TestVersion1StaysReadable(t *testing.T) {
	c := newCodex(t, "")
	config, err := os.ReadFile("testdata/v1-config.toml")
	c.must(err)
	record, err := os.ReadFile("testdata/v1-record.json")
	c.must(err)
	c.put(configName, string(config))
	c.must(os.WriteFile(c.path, []byte(strings.Replace(string(record), "HOME", c.home, 1)), 0o600))
	c.undo()
	c.wantText(configName, "model = \"gpt-6\"\n")
}
