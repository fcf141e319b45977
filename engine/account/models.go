package account

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"gateway/engine/config"
	"gateway/engine/turn"
)

// firstModel stands in for the list until an account has been signed in, so
// that Codex can be set up, start, and show how to sign in.
var firstModel = turn.Model{ID: "grok-4.7", DisplayName: "grok-4.7", ContextWindow: 256_000, Guessed: true}

// Models lists what the settings offer of the account, the one to start with first.
func (a *Account) Models(ctx context.Context, settings config.Provider) []turn.Model {
	known := standardFirst(a.knownModels(ctx))
	var models []turn.Model
	if len(settings.Models) == 0 {
		if len(known) == 0 {
			known = []turn.Model{firstModel}
		}
		for _, m := range known {
			models = append(models, named(m, settings.ModelPrefix+m.ID, settings))
		}
		return models
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Models)) {
		m, _ := lookUp(known, settings.Models[name])
		models = append(models, named(m, name, settings))
	}
	// The order of the account's models stands, and what it lacks comes last.
	rank := func(m turn.Model) int {
		if i := slices.IndexFunc(known, func(k turn.Model) bool { return k.ID == m.ID }); i >= 0 {
			return i
		}
		return len(known)
	}
	slices.SortStableFunc(models, func(a, b turn.Model) int { return cmp.Compare(rank(a), rank(b)) })
	return models
}

// knownModels waits for a reading only when there has never been one.
func (a *Account) knownModels(ctx context.Context) []turn.Model {
	if known := a.status(); len(known.Models) > 0 || known.Version != "" {
		return known.Models
	}
	return a.freshModels(ctx, afterTurn)
}

// freshModels waits for a reading unless one began within maxAge.
func (a *Account) freshModels(ctx context.Context, maxAge time.Duration) []turn.Model {
	await(ctx, a.refresh(maxAge))
	return a.status().Models
}

func lookUp(known []turn.Model, id string) (turn.Model, bool) {
	if i := slices.IndexFunc(known, func(m turn.Model) bool { return m.ID == id }); i >= 0 {
		return known[i], true
	}
	return turn.Model{ID: id, DisplayName: id}, false
}

func named(m turn.Model, name string, settings config.Provider) turn.Model {
	meta := settings.ModelMetadata[name]
	if settings.ModelPrefix != config.MainPrefix { // a picker shows every account's models together
		m.DisplayName += " (" + settings.Label + ")"
	}
	m.Name, m.DisplayName = name, cmp.Or(meta.DisplayName, m.DisplayName)
	m.ContextWindow = cmp.Or(meta.ContextWindow, m.ContextWindow, firstModel.ContextWindow)
	m.WindowNamed, m.WebSearch = meta.ContextWindow > 0, settings.WebSearch
	m.Images = slices.Contains(meta.InputModalities, config.Image) || len(meta.InputModalities) == 0 && settings.Sessions.Mode == config.Resumable
	return m
}

// plainWord is what may become an argument of the CLI.
func plainWord(text string) bool { return len(text) <= 128 && wordPattern.MatchString(text) }

var wordPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:/+-]*$`)

// nearest maps the ends of other makers' scales of effort, for clients that cannot be
// told which efforts a model has.
var nearest = map[string]string{"none": "low", "minimal": "low", "xhigh": "high", "max": "high"}

// Resolve finds a request's model and checks its effort, which it clears for a
// model that has none. A continuing conversation is not at the mercy of the
// cached list: its own CLI has the last word.
func (a *Account) Resolve(ctx context.Context, settings config.Provider, req *turn.Request, continuing bool) (turn.Model, error) {
	id := cmp.Or(settings.Models[req.Model], strings.TrimPrefix(req.Model, settings.ModelPrefix))
	if !plainWord(id) {
		return turn.Model{}, turn.ErrUnknownModel
	}
	known := a.knownModels(ctx)
	model, found := lookUp(known, id)
	if !found && !continuing && len(known) > 0 {
		if model, found = lookUp(a.freshModels(ctx, onBadModel), id); !found {
			return model, turn.ErrUnknownModel
		}
	}
	if !req.Traits.ExactEffort && !slices.Contains(model.Efforts, req.Effort) {
		req.Effort = cmp.Or(nearest[req.Effort], req.Effort)
	}
	switch {
	case model.Effortless:
		req.Effort = ""
	case req.Effort == "":
	case len(model.Efforts) > 0 && !slices.Contains(model.Efforts, req.Effort):
		return model, turn.ErrUnknownEffort.Saying(
			"This model does not offer that reasoning effort, so choose one of %s.", strings.Join(model.Efforts, ", "))
	case !plainWord(req.Effort):
		return model, turn.ErrUnknownEffort
	}
	return named(model, req.Model, settings), nil
}
