package grok

import (
	"context"
	"errors"

	"gateway/engine/grok/toolhost"
	"gateway/engine/turn"
)

// An Inspection is what a session shows before its first prompt.
type Inspection struct {
	// Advertised is set when the CLI listed its tools, all of them ours.
	Advertised bool
	// Missing are the methods that we use and it lacks.
	Missing []string
}

var optionalMethods = []string{
	"session/resume", "session/set_model", "session/set_config_option",
	"_x.ai/interject", "_x.ai/rewind/points", "_x.ai/rewind/execute", "_x.ai/session/fork", "_x.ai/session/usage",
}

// Inspect opens a session and closes it again. No model is called.
func (c CLI) Inspect(ctx context.Context, model string, catalog *toolhost.Catalog) (Inspection, error) {
	w, err := c.Scratch(ctx)
	if err != nil {
		return Inspection{}, err
	}
	defer w.Discard()
	a, err := w.Open(ctx, Spec{Model: model, Catalog: catalog, System: "Wait."})
	if err != nil {
		return Inspection{}, err
	}
	defer a.Close()
	var found Inspection
	for _, method := range optionalMethods {
		// With no parameters a method can only fail, and how shows whether it exists.
		if errors.Is(a.call(ctx, method, struct{}{}, nil), errUnsupported) {
			found.Missing = append(found.Missing, method)
		}
	}
	a.Close()
	if errors.Is(a.Err(), turn.ErrCLIForeignTool) {
		return found, errForeignTool
	}
	found.Advertised = a.advertised
	return found, ctx.Err()
}
