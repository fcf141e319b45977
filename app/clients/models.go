package clients

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"gateway/engine/turn"
)

// providerID is the gateway's name among a client's providers.
const providerID = "grok-gateway"

// findModel returns the zero model for another provider's name. A name that looks like one
// of Grok's and is not offered is an error, so that it gets no substitute.
func findModel(models []turn.Model, name string) (turn.Model, error) {
	model := modelNamed(models, name)
	if model.Name == "" && looksOurs(models, name) {
		return model, errNoModel(name)
	}
	return model, nil
}

func errNoModel(name string) error {
	return fmt.Errorf("the gateway offers no model %q; `gateway models` lists them", name)
}

func looksOurs(models []turn.Model, name string) bool {
	return strings.HasPrefix(name, "grok") || slices.ContainsFunc(models, func(m turn.Model) bool { return samePrefix(m.Name, name) })
}

// modelFor gives the model that a name stands for, which is the first for another provider's.
func (r Request) modelFor(name string) (string, error) {
	model, err := findModel(r.Models, name)
	return cmp.Or(model.Name, r.Models[0].Name), err
}

func (r Request) offered() (names []string) {
	for _, m := range r.Models {
		names = append(names, m.Name)
	}
	return names
}

// outputLimit is for a client that must be told one, and keeps that much of the window free.
func outputLimit(m turn.Model) int { return min(32_000, m.ContextWindow/4) }

// samePrefix reports whether two models' names are of one account.
func samePrefix(a, b string) bool { return strings.Contains(a, "/") && path.Dir(a) == path.Dir(b) }

// modelNamed takes a model's name, or its bare id if only one has it, with or without
// Claude Code's suffix for a long window. It returns the zero model for any other name.
func modelNamed(models []turn.Model, name string) turn.Model {
	name = strings.TrimSuffix(name, "[1m]")
	found := slices.DeleteFunc(slices.Clone(models), func(m turn.Model) bool {
		return !strings.EqualFold(m.Name, name) && !strings.HasSuffix(m.Name, "/"+name)
	})
	if len(found) != 1 {
		return turn.Model{}
	}
	return found[0]
}
