package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gateway/engine/control"
	"gateway/ui/words"
)

type modelsCommand struct {
	JSON bool `help:"Print JSON."`
}

func (modelsCommand) Help() string {
	return "It spends nothing, and the gateway need not be running.\n\nExample:\n\n\tgateway models\n\tgateway codex -m grok/grok-4.7"
}

func (c modelsCommand) Run(inv *invocation, g control.Gateway) error {
	models, err := control.ListModels.Call(inv.ctx, g, control.None{})
	if err != nil {
		return err
	}
	if c.JSON {
		return inv.printJSON(models)
	}
	rows := []string{"MODEL\tCONTEXT\tEFFORTS\tDESCRIPTION"}
	for _, m := range models {
		rows = append(rows, tableRow(m.Name, control.Abbreviate(m.ContextTokens), efforts(m), m.Description))
	}
	inv.printTable(rows...)
	if slices.ContainsFunc(models, func(m control.Model) bool { return m.Guessed }) {
		inv.printf("\nThis is a guess, because the account's list has not been read. Run `gateway login`, or `gateway doctor` if you have.\n")
	}
	return nil
}

func efforts(m control.Model) string {
	names := slices.Clone(m.Efforts)
	if i := slices.Index(names, m.DefaultEffort); i >= 0 {
		names[i] += " (default)"
	}
	return strings.Join(names, ", ")
}

// tableRow keeps each cell to its own column and line, and marks an empty one.
func tableRow(cells ...string) string {
	for i, cell := range cells {
		cells[i] = cmp.Or(words.Plain(cell), "–")
	}
	return strings.Join(cells, "\t")
}

func (s *service) listModels(ctx context.Context, _ control.None) (models []control.Model, _ error) {
	for _, m := range s.engine.Models(ctx) {
		models = append(models, control.Model{
			Name: m.Name, Description: m.Description, ContextTokens: int64(m.ContextWindow),
			Efforts: m.Efforts, DefaultEffort: m.DefaultEffort, Guessed: m.Guessed,
		})
	}
	return models, nil
}
