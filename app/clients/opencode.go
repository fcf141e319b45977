package clients

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"gateway/engine/plumbing/private"
)

// Opencode is opencode.
var Opencode = Client{
	Name: "opencode", Program: "opencode", Package: "opencode-ai", Prepare: prepareOpencode,
	aliases: []string{"opencode2"}, folder: ".opencode/bin",
}

const (
	opencodeProvider = "grok-gateway"
	tokenVariable    = "GROK_GATEWAY_TOKEN"
	configVariable   = "OPENCODE_CONFIG_CONTENT"
)

type opencodeConfig struct {
	Model      string                      `json:"model"`
	SmallModel string                      `json:"small_model"`
	Enabled    []string                    `json:"enabled_providers"`
	Disabled   []string                    `json:"disabled_providers"`
	Plugins    []string                    `json:"plugin"`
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

func prepareOpencode(ctx context.Context, r Request) (Launch, error) {
	server, err := findOpencodeServer(ctx, r)
	if err != nil || server == usersService {
		return Launch{Args: r.Args}, err
	}
	plugin, err := writeOpencodePlugin(r.StateDir)
	if err != nil {
		return Launch{}, err
	}
	config, err := opencodeContent(r, plugin)
	if err != nil {
		return Launch{}, fmt.Errorf("your %s cannot be used: %w", configVariable, err)
	}
	err = checkOpencodeManaged(ctx, opencodeManagedFolder())
	if err == nil && server != builtIn {
		err = checkOpencodePolicies(ctx, r.Args, config)
	}
	launch := Launch{Args: r.Args, Env: r.direct()}
	if server == standalone {
		launch.Args = append([]string{"--standalone"}, r.Args...)
	}
	launch.Env[configVariable], launch.Env[tokenVariable] = string(config.compact()), r.Token
	return launch, err
}

//go:embed opencode_plugin.js
var opencodePlugin []byte

// writeOpencodePlugin returns the address of a folder, since opencode 2 takes no bare file.
func writeOpencodePlugin(stateDir string) (string, error) {
	dir := filepath.Join(stateDir, "opencode-plugin")
	address, path := (&url.URL{Scheme: "file", Path: dir}).String(), filepath.Join(dir, "index.js")
	// A running opencode would load it again.
	if old, _ := private.ReadFile(path); bytes.Equal(old, opencodePlugin) {
		return address, nil
	}
	if err := private.MakeDir(dir); err != nil {
		return "", err
	}
	return address, private.WriteFile(path, opencodePlugin)
}

// opencodeContent is the user's own content, if any, less what chooses a provider, with ours.
func opencodeContent(r Request, plugin string) (object, error) {
	config, err := parseObject([]byte(os.Getenv(configVariable)))
	if err != nil {
		return config, err
	}
	ours := newOpencodeConfig(r, plugin)
	if model := config.text("model"); strings.HasPrefix(model, opencodeProvider+"/") {
		ours.Model = model
	}
	config.remove("model", "enabled_providers", "disabled_providers")
	config.section("provider").remove(opencodeProvider)
	config.section("providers").remove(opencodeProvider)
	return config, config.merge(objectOf(ours))
}

// newOpencodeConfig enables no other provider, so that no agent quietly runs elsewhere.
func newOpencodeConfig(r Request, plugin string) opencodeConfig {
	provider := opencodeEndpoint{Name: "Grok Gateway", Package: "@ai-sdk/openai-compatible", Models: map[string]opencodeModel{}}
	provider.Options.BaseURL, provider.Options.Key = r.Endpoint, "{env:"+tokenVariable+"}"
	for _, m := range r.Models {
		// opencode would expand a name that held braces.
		model := opencodeModel{Name: strings.ReplaceAll(m.DisplayName, "{", "("), Reasoning: true, Attachment: m.Images}
		model.Limit.Context, model.Limit.Output = m.ContextWindow, min(32_000, m.ContextWindow/4)
		model.Modalities.Input, model.Modalities.Output = []string{"text"}, []string{"text"}
		if m.Images {
			model.Modalities.Input = []string{"text", "image"}
		}
		provider.Models[m.Name] = model
	}
	first := opencodeProvider + "/" + r.Models[0].Name
	return opencodeConfig{
		Model: first, SmallModel: first, Enabled: []string{opencodeProvider}, Plugins: []string{plugin},
		Providers: map[string]opencodeEndpoint{opencodeProvider: provider},
	}
}
