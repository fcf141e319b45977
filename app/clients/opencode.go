package clients

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"gateway/engine/client/opencode"
	"gateway/engine/server"
)

// Opencode is opencode.
var Opencode = Client{
	Dialect: opencode.Dialect, Program: "opencode", Shortcut: true, Package: "opencode-ai", Prepare: prepareOpencode,
	Resume: resumeOpencode, aliases: []string{"opencode2"}, folders: []string{inHome(".opencode/bin")},
}

const (
	opencodeProvider = providerID
	// opencodeReserve is how far short of a limit on input it compacts, in tokens.
	opencodeReserve = 20_000
	configVariable  = "OPENCODE_CONFIG_CONTENT"
)

type opencodeConfig struct {
	Model      string                      `json:"model"`
	SmallModel string                      `json:"small_model"`
	Enabled    []string                    `json:"enabled_providers"`
	Disabled   []string                    `json:"disabled_providers"`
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
		Input   int `json:"input,omitzero"`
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
	launch := Launch{Args: r.Args, Env: r.direct()}
	for _, option := range []string{"-m", "--model"} {
		if launch.Args, err = rewriteOption(launch.Args, option, r.opencodeModelFor); err != nil {
			return Launch{}, err
		}
	}
	if server == standalone {
		launch.Args = append([]string{"--standalone"}, launch.Args...)
	}
	config, err := opencodeContent(r)
	if err != nil {
		return Launch{}, fmt.Errorf("your %s cannot be used: %w", configVariable, err)
	}
	if err := checkOpencodeManaged(ctx, opencodeManagedFolder()); err != nil {
		return Launch{}, err
	}
	needsPlugin := true
	if server == builtIn {
		needsPlugin, err = opencode1NeedsPlugin(ctx, r, config)
	} else {
		err = checkOpencodePolicies(ctx, r.Args, config)
	}
	if err == nil && needsPlugin {
		launch.Env[pluginVariable], err = addOpencodePlugin(r, config)
	}
	launch.Env[configVariable] = string(config.compact())
	return launch, err
}

// opencodeModelFor gives the name that opencode is to use for a model that the user names.
func (r Request) opencodeModelFor(name string) (string, error) {
	id, _, _ := strings.Cut(strings.TrimPrefix(name, opencodeProvider+"/"), "#") // a variant follows
	switch {
	case slices.Contains(r.offered(), id):
		return opencodeProvider + "/" + strings.TrimPrefix(name, opencodeProvider+"/"), nil
	case looksOurs(r.Models, name):
		return "", fmt.Errorf("the gateway does not offer the model %s; choose one of %s", id, strings.Join(r.offered(), ", "))
	case strings.Contains(name, "/"):
		return opencodeProvider + "/" + r.Models[0].Name, nil
	default: // no model: to `upgrade` and `auth login`, -m is a method
		return name, nil
	}
}

// opencodeContent is the user's own content, if any, less what chooses a provider, with ours.
func opencodeContent(r Request) (object, error) {
	config, err := parseObject(expandPlaceholders([]byte(os.Getenv(configVariable)), opencodeProject(r.Args)))
	if err != nil {
		return config, err
	}
	if dropsPlugin(config) {
		return config, fmt.Errorf("it removes the plugin %s, which keeps the run on Grok", opencodeProvider)
	}
	ours := newOpencodeConfig(r)
	if model := config.text("model"); strings.Contains(model, "/") {
		if ours.Model, err = r.opencodeModelFor(model); err != nil {
			return config, err
		}
	}
	config.remove("model", "enabled_providers", "disabled_providers")
	config.section("provider").remove(opencodeProvider)
	config.section("providers").remove(opencodeProvider)
	return config, config.merge(objectOf(ours))
}

// newOpencodeConfig enables no other provider, so that no agent quietly runs elsewhere.
func newOpencodeConfig(r Request) opencodeConfig {
	provider := opencodeEndpoint{Name: "Grok Gateway", Package: "@ai-sdk/openai-compatible", Models: map[string]opencodeModel{}}
	// The token stays out of the environment, which every command of the model's inherits.
	provider.Options.BaseURL, provider.Options.Key = r.Endpoint, "{file:"+server.TokenPath(r.StateDir)+"}"
	for _, m := range r.Models {
		// opencode would expand a name that held braces.
		model := opencodeModel{Name: strings.ReplaceAll(m.DisplayName, "{", "("), Reasoning: true, Attachment: m.Images}
		model.Limit.Context, model.Limit.Output = m.ContextWindow, outputLimit(m)
		if input := m.CompactAt + opencodeReserve; m.CompactAt > 0 && input < m.ContextWindow-model.Limit.Output {
			model.Limit.Input = input
		}
		model.Modalities.Input, model.Modalities.Output = []string{"text"}, []string{"text"}
		if m.Images {
			model.Modalities.Input = []string{"text", "image"}
		}
		provider.Models[m.Name] = model
	}
	first := opencodeProvider + "/" + r.Models[0].Name
	return opencodeConfig{
		Model: first, SmallModel: first, Enabled: []string{opencodeProvider},
		Providers: map[string]opencodeEndpoint{opencodeProvider: provider},
	}
}
