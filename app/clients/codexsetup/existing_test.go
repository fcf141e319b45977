package codexsetup

import (
	"os"
	"strings"
	"testing"
)

// inBothFiles runs a test on a set-up of each kind, and checks that undo then
// gives config.toml back as it was.
func inBothFiles(t *testing.T, config string, test func(c *fixture, name string)) {
	t.Helper()
	for _, name := range []string{profileName, configName} {
		c := newCodex(t, config)
		c.install(name)
		c.must(c.refresh())
		c.install(name)
		test(c, name)
		c.undo()
		c.wantText(configName, config)
	}
}

func TestSettingsForAnotherProvidersModelGiveWay(t *testing.T) {
	const config = "model_catalog_json = '/other.json' # theirs\r\nreview_model = 'gpt-6'\r\nmodel_context_window = 32_000\r\n" +
		"model_auto_compact_token_limit = 20000\r\nplan_mode_reasoning_effort = 'xhigh'\r\nagents = { default_subagent_model = 'gpt-6' }"
	inBothFiles(t, config, func(c *fixture, name string) {
		c.want(name, catalogKey+"='"+c.file(catalogName)+"'", "review_model='grok/a'", "agents.default_subagent_model='grok/a'",
			windowKey+"=256000", compactKey+"=230400", "plan_mode_reasoning_effort='high'")
	})
}

func TestSettingsThatSuitGrokStay(t *testing.T) {
	c := newCodex(t, "review_model = 'grok/b'\nmodel_auto_compact_token_limit = 50000\n")
	c.install(configName)
	c.change(configName, windowKey+"=100000")
	c.install(configName)
	c.want(configName, "review_model='grok/b'", windowKey+"=100000", compactKey+"=50000", "agents.default_subagent_model=")
}

func TestGoingBackToAnotherProviderByHandBringsItsSettingsBack(t *testing.T) {
	for _, change := range []string{"model_provider='openai'", providerTable + ".name='New'"} {
		c := newCodex(t, "review_model = 'gpt-6'\n")
		c.install(configName)
		c.change(configName, change)
		c.must(c.refresh())
		c.want(configName, "review_model='gpt-6'", catalogKey+"=")
	}
}

func TestAnotherToolsTableIsSharedIfItsKeysCanBeOverridden(t *testing.T) {
	const config = "[model_providers.grok]\nname = 'Old'\nwire_api = 'chat'\nsupports_websockets = true\nrequires_openai_auth = true\n"
	inBothFiles(t, config, func(c *fixture, name string) {
		c.want(name, "model_provider='grok'", providerTable+".wire_api='responses'",
			providerTable+".supports_websockets=false", providerTable+".requires_openai_auth=false")
	})
}

func TestAnotherToolsKeysNeverReachOurProvider(t *testing.T) {
	for _, key := range []string{"env_key = 'K'", "[model_providers.grok.auth]\ncommand = 'x'", "http_headers = {a = 'b'}", "query_params.a = 'b'", "new = 1"} {
		inBothFiles(t, "[model_providers.grok]\nname = 'Old'\n"+key, func(c *fixture, name string) {
			c.want(name, "model_provider='grok-gateway'", spareID.key("experimental_bearer_token")+"='token'")
			c.want(configName, providerTable+".name='Old'")
		})
	}
}

func TestAClashThatComesLaterIsReportedAndRepairedBySettingUpAgain(t *testing.T) {
	c := newCodex(t, "")
	c.install(profileName)
	c.change(profileName, "model='grok/b'")
	c.put(configName, "[model_providers.grok]\nname = 'Old'\nenv_key = 'K'\n")
	if got := c.Installed()[0].Clash; got != providerTable+".env_key" {
		t.Errorf("the clash is %q", got)
	}
	done, err := c.Install(t.Context(), c.home, false, c.target)
	if err != nil || done.Clash != "" || done.Displaced != "grok" || strings.Contains(c.text(profileName), "["+providerTable+"]") {
		t.Errorf("got %+v, %v, and:\n%s", done, err, c.text(profileName))
	}
	c.want(profileName, "model='grok/b'")
}

func TestUndoTakesOurCatalogFromAFileThatAnotherToolTookOver(t *testing.T) {
	c := newCodex(t, "")
	c.install(configName)
	c.change(configName, providerTable+".name='New'")
	c.undo()
	c.want(configName, "model_provider='grok'", providerTable+".name='New'", catalogKey+"=")
}

func TestSettingUpAfterUndoIsLikeTheFirstTime(t *testing.T) {
	c := newCodex(t, "")
	c.install(profileName)
	first := c.text(profileName)
	c.undo()
	c.install(profileName)
	c.wantText(profileName, first)
	c.undo()
	c.want(profileName, "model_provider="+string(undoneID.value()))
}

func TestADearModelGivesWayUnlessTheUserChoseIt(t *testing.T) {
	for choice, want := range map[string]string{"": "'grok/b'", "model_reasoning_effort='low'": "'grok/a'"} {
		c := newCodex(t, "")
		c.install(profileName)
		c.change(profileName, strings.Fields(choice)...)
		c.target.Models[0], c.target.Models[1] = c.target.Models[1], c.target.Models[0]
		c.target.Models[1].Dear = true
		c.must(c.refresh())
		c.want(profileName, "model="+want)
		c.change(profileName, "model='grok/a'")
		c.install(profileName)
		c.want(profileName, "model='grok/a'")
	}
}

func TestARefreshGivesAVersion1SetUpTheNewerProtections(t *testing.T) {
	c := newCodex(t, "")
	config, err := os.ReadFile("testdata/v1-config.toml")
	c.must(err)
	record, err := os.ReadFile("testdata/v1-record.json")
	c.must(err)
	c.put(configName, "review_model = 'gpt-6'\n"+string(config))
	c.must(os.WriteFile(c.path, []byte(strings.Replace(string(record), "HOME", c.home, 1)), 0o600))
	c.must(c.refresh())
	c.want(configName, "review_model='grok/a'", catalogKey+"='"+c.file(catalogName)+"'")
	c.wantText(catalogName, "models")
	c.wantText(envName, exemption(c.target.Endpoint)+"\n")
	c.undo()
	c.wantText(configName, "review_model = 'gpt-6'\nmodel = \"gpt-6\"\n")
	if left, _ := os.ReadDir(c.home); len(left) != 1 {
		t.Errorf("left %v", left)
	}
}
