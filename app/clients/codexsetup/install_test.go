package codexsetup

import (
	"os"
	"slices"
	"strings"
	"testing"

	"gateway/engine/turn"
)

func TestTheProfileIsPrivateAndTouchesNeitherConfigNorSignIn(t *testing.T) {
	c := newCodex(t, "model = 'gpt-6'\n")
	c.put("auth.json", "ChatGPT")
	c.install(profileName)
	c.install(profileName)
	c.wantText(profileName, `model = 'grok/a'
model_provider = 'grok'
web_search = "disabled"
model_catalog_json = '`+c.file(catalogName)+`'

[model_providers.grok]
name = 'Grok Gateway'
base_url = 'http://127.0.0.1:1/v1'
model_catalog_url = 'http://127.0.0.1:1/v1/models'
experimental_bearer_token = 'token'
request_max_retries = 0
stream_max_retries = 4

[features]
unbounded_connection_retries = false
instant_interrupt = false

[tui]
auto_recap = false
`)
	if info, err := os.Stat(c.file(profileName)); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the profile is %v, %v", info, err)
	}
	if got := c.Installed(); !slices.Equal(got, []File{{Path: c.file(profileName), Endpoint: c.target.Endpoint, Token: "token", Exempt: true}}) {
		t.Errorf("installed: %+v", got)
	}
	c.wantText(configName, "model = 'gpt-6'\n")
	c.wantText("auth.json", "ChatGPT")
}

func TestTheUsersChoicesOutlastAnotherSetUp(t *testing.T) {
	for _, guessed := range []bool{false, true} {
		c := newCodex(t, "")
		c.install(profileName)
		chosen := []string{"model='grok/b'", "model_reasoning_effort='low'", "tui.auto_recap=true"}
		c.change(profileName, chosen...)
		if guessed {
			c.target.Models = []turn.Model{{Name: "grok/guess", Guessed: true}}
		}
		c.install(profileName)
		c.must(c.refresh())
		c.want(profileName, chosen...)
	}
}

func TestAGuessedModelGivesWayToTheAccounts(t *testing.T) {
	c := newCodex(t, "")
	actual := c.target.Models
	c.target.Models = []turn.Model{{Name: "grok/guess", Guessed: true}}
	c.install(profileName)
	c.target.Models = actual
	c.must(c.refresh())
	c.want(profileName, "model='grok/a'")
}

func TestAnInheritedEffortIsOverriddenOnlyIfTheModelLacksIt(t *testing.T) {
	for effort, want := range map[string]string{"'xhigh'": "'high'", "'low'": ""} {
		c := newCodex(t, "model_reasoning_effort = "+effort)
		c.install(profileName)
		c.want(profileName, "model_reasoning_effort="+want)
	}
}

func TestRefreshCarriesAChangeOfPortOrModeIntoBothFiles(t *testing.T) {
	c := newCodex(t, "features.instant_interrupt = true\n")
	c.install(profileName)
	c.install(configName)
	c.target.Endpoint, c.target.Steerable = "http://127.0.0.1:2/v1", true
	c.must(c.refresh())
	moved := []string{providerTable + ".base_url='http://127.0.0.1:2/v1'", providerTable + ".model_catalog_url='http://127.0.0.1:2/v1/models'"}
	c.want(profileName, append(moved, interruptKey+"=")...)
	c.want(configName, append(moved, interruptKey+"=true")...)
	c.target.Steerable = false
	c.must(c.refresh())
	c.want(profileName, interruptKey+"=false")
	c.want(configName, interruptKey+"=false")
}

func TestABrokenFileDoesNotLeaveTheOtherStale(t *testing.T) {
	c := newCodex(t, "")
	c.install(profileName)
	c.install(configName)
	c.put(profileName, "[broken")
	c.target.Token = "new"
	if err := c.refresh(); err == nil || !strings.Contains(err.Error(), profileName) {
		t.Errorf("got %v", err)
	}
	c.want(configName, providerTable+".experimental_bearer_token='new'")
}

func TestRefreshDoesNotBringBackADeletedFile(t *testing.T) {
	c := newCodex(t, "")
	c.install(profileName)
	c.must(os.Remove(c.file(profileName)))
	c.must(c.refresh())
	c.wantText(profileName, "")
}

func TestASetUpThatCouldNotWorkSaysWhyAndWritesNothing(t *testing.T) {
	for _, tt := range []struct {
		config, want string
		asDefault    bool
	}{
		{"a = 1\n[broken", "line 2", false},
		{"[profiles.grok]\nmodel = 'x'", "[profiles.grok]", false},
		{"[profiles.grok]", "[profiles.grok]", false},
		{"[model_providers.grok]\nname = 'Grok Gateway'\nenv_key = 'XAI_API_KEY'", "a key of its own", false},
		{"[model_providers.grok]\nname = 'Grok Gateway'\nauth.command = 'x'", "a key of its own", true},
		{"features = true", "features must be a table", true},
	} {
		c := newCodex(t, tt.config)
		if _, err := c.Install(t.Context(), c.home, tt.asDefault, c.target); err == nil || !strings.Contains(err.Error(), tt.want) || c.Done() {
			t.Errorf("%q gave %v", tt.config, err)
		}
		c.wantText(configName, tt.config)
		c.wantText(profileName, "")
	}
}

func TestADamagedRecordIsAnError(t *testing.T) {
	for _, text := range []string{"", `{"version":3}`, `{"version":1,"edits":[null]}`, `{"version":1,"edits":[{}]}`} {
		c := newCodex(t, "")
		c.must(os.WriteFile(c.path, []byte(text), 0o600))
		if err := c.refresh(); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestSearchFollowsTheSettingUntilTheUserChoosesAValue(t *testing.T) {
	c := newCodex(t, "")
	c.install(profileName)
	c.target.Models[0].WebSearch = true
	c.must(c.refresh())
	c.want(profileName, `web_search="live"`)
	c.target.Models[0].WebSearch = false
	c.must(c.refresh())
	c.want(profileName, `web_search="disabled"`)
	c.change(profileName, "web_search='cached'")
	c.must(c.refresh())
	c.want(profileName, "web_search='cached'")
}

func TestSearchStaysOffForAUserWhoHadTurnedItOff(t *testing.T) {
	for _, name := range []string{profileName, configName} {
		c := newCodex(t, "web_search = 'disabled'\n")
		c.target.Models[0].WebSearch = true
		c.install(name)
		c.want(name, `web_search="disabled"`)
	}
}
