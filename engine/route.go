package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"gateway/engine/turn"
)

// Models lists what every provider offers.
func (e *Engine) Models(ctx context.Context) []turn.Model {
	var models []turn.Model
	for _, p := range e.allProviders() {
		models = append(models, p.models(ctx)...)
	}
	return models
}

// Allowance is that of the account behind a model.
func (e *Engine) Allowance(model string) turn.Allowance {
	if p := e.providerOf(model); p != nil {
		return p.account.allowance()
	}
	return turn.Allowance{}
}

// Respond sends a request to the provider of its model. Nothing fails over.
func (e *Engine) Respond(ctx context.Context, req *turn.Request, reply *turn.Reply) error {
	if req.Purpose == turn.Title {
		return answerTitle(req, reply)
	}
	p := e.providerOf(req.Model)
	if p == nil {
		return turn.Fail(turn.UnknownModel)
	}
	return p.respond(ctx, req, reply)
}

func (e *Engine) providerOf(model string) (found *provider) {
	for _, p := range e.allProviders() {
		settings, _ := p.settings()
		if settings.Models[model] != "" {
			return p
		}
		if found == nil && len(settings.Models) == 0 && strings.HasPrefix(model, settings.ModelPrefix) {
			found = p
		}
	}
	return found
}

// maxTitle is the length that Codex's schema allows.
const maxTitle = 36

// answerTitle names a chat after its first words. Codex asks for a title for
// every chat, which would otherwise cost a slot and a model call.
func answerTitle(req *turn.Request, reply *turn.Reply) error {
	last, err := req.History[len(req.History)-1].Get()
	if err != nil {
		return err
	}
	text := last.Text()
	if _, words, ok := strings.Cut(text, "User prompt:\n"); ok {
		text = words
	}
	body, err := json.Marshal(struct {
		Title string `json:"title"`
	}{titleOf(text)})
	if err != nil {
		return err
	}
	reply.Say(turn.Assistant, string(body))
	reply.Finish(turn.StopEndTurn, nil)
	return nil
}

func titleOf(text string) string {
	title := ""
	for word := range strings.FieldsSeq(text) {
		if title != "" && utf8.RuneCountInString(title)+1+utf8.RuneCountInString(word) > maxTitle {
			break
		}
		title = strings.TrimSpace(fmt.Sprintf("%s %.*s", title, maxTitle, word))
	}
	return cmp.Or(title, "New chat")
}
