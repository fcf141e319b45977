package grok

import (
	"cmp"
	"slices"

	"gateway/engine/turn"
)

type modelState struct {
	Current   string       `json:"currentModelId"`
	Available []modelEntry `json:"availableModels"`
}

type modelEntry struct {
	ID   string `json:"modelId"`
	Name string `json:"name"`
	Meta struct {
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
	m := turn.Model{ID: e.ID, DisplayName: cmp.Or(e.Name, e.ID), ContextWindow: e.Meta.ContextWindow}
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
