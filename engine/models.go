package engine

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"gateway/engine/client/codex"
	"gateway/engine/config"
	"gateway/engine/provider"
	"gateway/engine/turn"
	"gateway/engine/wire"
	"gateway/engine/wire/responses"
)

// Models lists what every provider offers.
func (e *Engine) Models(ctx context.Context) []turn.Model {
	var models []turn.Model
	for _, p := range e.allProviders() {
		settings, _, _ := p.Settings()
		for _, m := range p.Account.Models(ctx, settings) {
			m.CompactAt = p.SessionSettings().CompactAt(m)
			models = append(models, m)
		}
	}
	return models
}

// Catalog is Models as GET /v1/models gives it.
func (e *Engine) Catalog(ctx context.Context) []byte { return codex.Catalog(e.Models(ctx)) }

// Model is one of them as GET /v1/models/NAME gives it, or nil.
func (e *Engine) Model(ctx context.Context, name string) []byte {
	for _, m := range e.Models(ctx) {
		if m.Name == name {
			var body bytes.Buffer
			wire.Marshal(&body, responses.ModelOf(m))
			return body.Bytes()
		}
	}
	return nil
}

// Allowance is that of the account behind a model.
func (e *Engine) Allowance(model string) turn.Allowance {
	if p := e.providerOf(model); p != nil {
		return p.Account.Allowance()
	}
	return turn.Allowance{}
}

func (e *Engine) providerOf(model string) (found *provider.Provider) {
	for _, p := range e.allProviders() {
		settings, _, _ := p.Settings()
		if settings.Models[model] != "" {
			return p
		}
		if found == nil && len(settings.Models) == 0 && strings.HasPrefix(model, settings.ModelPrefix) {
			found = p
		}
	}
	return found
}

// nameModel finds the model behind a name that no provider has. That may be a model's
// bare id, if only one has it.
//
// Or else the request may compact a chat that has just come from another provider,
// which a client asks of the model that it used there. Refusing that would refuse
// every message, so it goes to the conversation's model, or to the first.
func (e *Engine) nameModel(ctx context.Context, req *turn.Request) error {
	models := e.Models(ctx)
	switch same := slices.DeleteFunc(slices.Clone(models), func(m turn.Model) bool { return m.ID != req.Model }); {
	case len(same) == 1:
		req.Model = same[0].Name
		return nil
	case len(same) > 1:
		return turn.ErrUnknownModel.Saying("Several of the gateway's models have that id, so name one in full, such as %s or %s.", same[0].Name, same[1].Name)
	case req.Purpose != turn.Compaction || len(models) == 0 || strings.Contains(req.Model, "/grok"): // as of an account that was removed
		return nil
	}
	p := e.providerOf(models[0].Name)
	if p == nil {
		return nil
	}
	if settings, _, _ := p.Settings(); settings.Sessions.Mode == config.Resumable {
		req.Model, req.Effort = cmp.Or(p.Sessions.Holds(req.Conversation).Model, models[0].Name), ""
	}
	return nil
}
