package codexsetup

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

const bundledCatalog = `{"models":[{"slug":"old","priority":3,"visibility":"list","default_reasoning_level":"high"},
	{"slug":"new","priority":2,"visibility":"list","default_reasoning_level":"low"},{"slug":"hidden","priority":1}]}`

func (c *fixture) wantUsual(want string) {
	c.Helper()
	before := c.text(configName)
	usual, err := c.Usual(c.home, func() ([]byte, error) { return []byte(bundledCatalog), nil })
	if got := fmt.Sprint(usual); got != want || err != nil {
		c.Errorf("got %s, %v; want %s", got, err, want)
	}
	c.wantText(configName, before)
}

func TestTheUsualProviderNeedsNoProfileUnlessGrokIsTheDefault(t *testing.T) {
	c := newCodex(t, `model_provider = "azure"`)
	c.install(profileName)
	c.wantUsual("{azure []}")
	c.wantText(usualName, "")
}

func TestTheUsualProfileHasTheUsersOwnSettings(t *testing.T) {
	theirs := []string{
		`model_provider="azure"`, `model="big"`, `model_catalog_json="/theirs.json"`, `model_context_window=900000`,
		`model_auto_compact_token_limit=800000`, `model_reasoning_effort="xhigh"`, `plan_mode_reasoning_effort="xhigh"`,
		`review_model="big"`, `agents.default_subagent_model="small"`, `web_search="live"`,
	}
	c := newCodex(t, strings.Join(theirs, "\n"))
	c.install(configName)
	c.wantUsual("{azure [-p before-grok]}")
	c.want(usualName, append(theirs, "model_providers.grok.experimental_bearer_token=")...)
	c.wantText(usualCatalogName, "")
}

func TestTheUsualProfileHasCodexsDefaultsForTheRestAndOutlastsUndo(t *testing.T) {
	for config, want := range map[string][]string{
		"":              {`model="new"`, `model_reasoning_effort="low"`},
		`model = "old"`: {`model="old"`, `model_reasoning_effort="high"`},
	} {
		c := newCodex(t, config)
		c.install(configName)
		c.change(configName, `model="grok/b"`, `model_reasoning_effort="high"`) // as /model does
		c.wantUsual("{openai [-p before-grok]}")
		c.want(usualName, append(want, `model_provider="openai"`, `web_search="cached"`, fmt.Sprintf("model_catalog_json=%q", c.file(usualCatalogName)))...)
		c.wantText(usualCatalogName, bundledCatalog)
		c.undo()
		c.want(usualName, `model_provider="openai"`)
	}
}

func TestThereIsNoWayBackThatWouldLeadToGrokOrKeepItsCatalog(t *testing.T) {
	for config, want := range map[string]string{`model_provider = "grok"`: "no provider to go back to", "": "did not list"} {
		c := newCodex(t, config)
		c.install(configName)
		if _, err := c.Usual(c.home, func() ([]byte, error) { return nil, errors.ErrUnsupported }); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gave %v", config, err)
		}
		c.wantText(usualName, "")
	}
}
