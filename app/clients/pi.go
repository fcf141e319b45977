package clients

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gateway/engine/server"
)

// Pi is the pi coding agent.
var Pi = Client{Name: "pi", Program: "pi", Package: "@mariozechner/pi-coding-agent", Prepare: preparePi}

var (
	//go:embed pi_extension.js
	piExtension []byte
	//go:embed pi_nested.js
	piNested []byte
)

const piVariable = "GROK_GATEWAY_PI"

// piCommands manage pi and make no model call. They work only as the first argument.
var piCommands = []string{"config", "install", "list", "remove", "uninstall", "update"}

// piSettings are what both scripts read from piVariable.
type piSettings struct {
	Endpoint  string    `json:"endpoint"`
	TokenPath string    `json:"tokenPath"`
	Models    []piModel `json:"models"`
	Default   string    `json:"defaultModel"`
	Program   string    `json:"program"`
	Extension string    `json:"extension"`
	Nested    string    `json:"nested"`
	Commands  []string  `json:"commands"`
}

type piModel struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Reasoning bool   `json:"reasoning"`
	Images    bool   `json:"images"`
	Window    int    `json:"contextWindow"`
	Output    int    `json:"maxTokens"`
}

// piThinking matches the level that may follow a model's name.
var piThinking = regexp.MustCompile(`:(off|minimal|low|medium|high|xhigh)$`)

func preparePi(_ context.Context, r Request) (Launch, error) {
	if len(r.Args) > 0 && slices.Contains(piCommands, r.Args[0]) {
		return Launch{Args: r.Args}, nil
	}
	settings := newPiSettings(r)
	args, err := rewriteOption(r.Args, "--model", func(name string) (_ string, err error) {
		level := piThinking.FindString(name)
		settings.Default, err = r.modelFor(strings.TrimPrefix(strings.TrimSuffix(name, level), providerID+"/"))
		return providerID + "/" + settings.Default + level, err
	})
	if err == nil {
		args, err = rewriteOption(args, "--provider", func(string) (string, error) { return providerID, nil })
	}
	if err != nil {
		return Launch{}, err
	}
	var extensionErr error
	settings.Extension, extensionErr = r.install("pi-extension/grok-gateway.js", piExtension)
	settings.Nested, err = r.install("pi-extension/pi", piNested)
	if err = errors.Join(extensionErr, err); err != nil {
		return Launch{}, err
	}
	env := r.direct()
	env[piVariable] = string(objectOf(settings).compact())
	env["PATH"] = filepath.Dir(settings.Nested) + ":" + os.Getenv("PATH")
	return Launch{Args: append([]string{"-e", settings.Extension}, args...), Env: env}, os.Chmod(settings.Nested, 0o700) //nolint:gosec // it is a program
}

func newPiSettings(r Request) piSettings {
	// Inside another launch, the pi on PATH is piNested.
	outer, _ := parseObject([]byte(os.Getenv(piVariable)))
	settings := piSettings{
		Endpoint: r.Endpoint, TokenPath: server.TokenPath(r.StateDir), Default: r.Models[0].Name,
		Program: cmp.Or(outer.text("program"), r.Program), Commands: piCommands,
	}
	for _, m := range r.Models {
		settings.Models = append(settings.Models, piModel{m.Name, cmp.Or(m.DisplayName, m.Name), !m.Effortless, m.Images, m.ContextWindow, outputLimit(m)})
	}
	return settings
}
