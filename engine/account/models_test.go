package account

import (
	"testing"

	"gateway/engine/config"
)

func TestAnotherAccountsModelsCarryItsLabel(t *testing.T) {
	for want, settings := range map[string]config.Provider{
		"grok-4.7":        {Label: "Grok", ModelPrefix: config.MainPrefix},
		"grok-4.7 (work)": {Label: "work", ModelPrefix: "work/"},
		"Mine":            {Label: "work", ModelPrefix: "work/", ModelMetadata: map[string]config.Metadata{"name": {DisplayName: "Mine"}}},
	} {
		if got := named(firstModel, "name", settings).DisplayName; got != want {
			t.Errorf("the display name is %q, want %q", got, want)
		}
	}
}
