package grok

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"gateway/engine/turn"
)

type modelState struct {
	Current   string       `json:"currentModelId"`
	Available []modelEntry `json:"availableModels"`
}

type modelEntry struct {
	ID          string `json:"modelId"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Meta        struct {
		ContextWindow int    `json:"totalContextTokens"`
		AgentType     string `json:"agentType"`
		HasEffort     bool   `json:"supportsReasoningEffort"`
		Efforts       []struct {
			Value   string `json:"value"`
			Default bool   `json:"default"`
		} `json:"reasoningEfforts"`
	} `json:"_meta"`
}

var effortOrder = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

func (e modelEntry) model() turn.Model {
	m := turn.Model{ID: e.ID, DisplayName: cmp.Or(plainLine(e.Name), e.ID), Description: plainLine(e.Description), ContextWindow: e.Meta.ContextWindow}
	m.Effortless = e.Meta.AgentType != "" && !e.Meta.HasEffort && len(e.Meta.Efforts) == 0
	for _, effort := range e.Meta.Efforts {
		m.Efforts = append(m.Efforts, effort.Value)
		if effort.Default {
			m.DefaultEffort = effort.Value
		}
	}
	slices.SortStableFunc(m.Efforts, func(a, b string) int { return slices.Index(effortOrder, a) - slices.Index(effortOrder, b) })
	return m
}

// maxLine is the most characters that a model's name or description may have.
const maxLine = 200

// plainLine makes xAI's text safe to show in a terminal or a menu.
func plainLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > maxLine {
		line = append(line[:maxLine-1], '…')
	}
	return string(line)
}

func (s modelState) models() []turn.Model {
	var models []turn.Model
	for _, entry := range s.Available {
		at := len(models)
		if entry.ID == s.Current {
			at = 0
		}
		models = slices.Insert(models, at, entry.model())
	}
	return models
}
