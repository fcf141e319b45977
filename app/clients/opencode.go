package clients

import (
	"encoding/json/v2"
	"strings"

	"gateway/engine/control"
)

// Opencode is opencode.
var Opencode = Client{Name: "opencode", Program: "opencode", Package: "opencode-ai", folder: ".opencode/bin", prepare: prepareOpencode}

const (
	opencodeProvider = "grok-gateway"
	tokenVariable    = "GROK_GATEWAY_TOKEN"
)

type opencodeConfig struct {
	Model      string                      `json:"model"`
	SmallModel string                      `json:"small_model"`
	Enabled    []string                    `json:"enabled_providers"`
	Providers  map[string]opencodeEndpoint `json:"provider"`
}

type opencodeEndpoint struct {
	Name    string `json:"name"`
	Package string `json:"npm"`
	Options struct {
		BaseURL string `json:"baseURL"`
		Key     string `json:"apiKey"`
	} `json:"options"`
	Models map[string]opencodeModel `json:"models"`
}

type opencodeModel struct {
	Name       string `json:"name"`
	Reasoning  bool   `json:"reasoning"`
	Attachment bool   `json:"attachment"`
	Limit      struct {
		Context int `json:"context"`
		Output  int `json:"output"`
	} `json:"limit"`
	Modalities struct {
		Input  []string `json:"input"`
		Output []string `json:"output"`
	} `json:"modalities"`
}

// prepareOpencode enables no other provider, so that no agent quietly runs elsewhere.
func prepareOpencode(c control.Connection, _ string) (Launch, error) {
	provider := opencodeEndpoint{Name: "Grok Gateway", Package: "@ai-sdk/openai-compatible", Models: map[string]opencodeModel{}}
	provider.Options.BaseURL, provider.Options.Key = c.Endpoint, "{env:"+tokenVariable+"}"
	for _, m := range c.Models {
		// opencode would expand a name that held braces.
		model := opencodeModel{Name: strings.ReplaceAll(m.DisplayName, "{", "("), Reasoning: true, Attachment: m.Images}
		model.Limit.Context, model.Limit.Output = m.ContextWindow, min(32_000, m.ContextWindow/4)
		model.Modalities.Input, model.Modalities.Output = []string{"text"}, []string{"text"}
		if m.Images {
			model.Modalities.Input = []string{"text", "image"}
		}
		provider.Models[m.Name] = model
	}
	first := opencodeProvider + "/" + c.Models[0].Name
	config, err := json.Marshal(opencodeConfig{first, first, []string{opencodeProvider}, map[string]opencodeEndpoint{opencodeProvider: provider}})
	env := direct(c.Endpoint)
	env["OPENCODE_CONFIG_CONTENT"], env[tokenVariable] = string(config), c.Token
	return Launch{Env: env}, err
}
