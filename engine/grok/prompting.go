package grok

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"slices"

	"gateway/engine/grok/acp"
	"gateway/engine/grok/toolhost"
	"gateway/engine/turn"
)

// MaxInterjection stays under the 25,000 bytes at which the CLI cuts one.
const MaxInterjection = 24_000

type sessionParams struct {
	Session string `json:"sessionId"`
}

// Prompt sends a message whose first part is all its text. What follows comes
// as events, of which the last is a PromptEnd.
func (a *Agent) Prompt(message []turn.Part, schema string) error {
	params := struct {
		sessionParams
		Prompt []toolhost.Block `json:"prompt"`
		Meta   struct {
			// Without this the CLI wraps the text, and cuts it at about 100 KB.
			Verbatim bool           `json:"verbatim"`
			Schema   jsontext.Value `json:"outputSchema,omitempty"`
		} `json:"_meta"`
	}{sessionParams: sessionParams{a.session}, Prompt: a.workspace.blocks(message)}
	params.Meta.Verbatim = true
	if schema != "" {
		params.Meta.Schema = jsontext.Value(schema)
	}
	return a.conn.Start("session/prompt", params, a.promptEnded)
}

func (w *Workspace) blocks(message []turn.Part) []toolhost.Block {
	message = slices.Clone(message)
	message[0].Text = defuse(message[0].Text, w.cli.Home.workDir(w.id))
	return toolhost.Blocks(message)
}

// Cancel asks the CLI to end the open prompt.
func (a *Agent) Cancel() error {
	release := a.process.holdRefreshes()
	defer release()
	return a.conn.Notify("session/cancel", sessionParams{a.session})
}

// Interject queues the user's words to follow the held calls' results. Sent
// with no prompt open, it would start a model call by itself.
func (a *Agent) Interject(ctx context.Context, text string) error {
	params := struct {
		sessionParams
		Text string `json:"text"`
	}{sessionParams{a.session}, toolhost.KeepDataURIs(text)}
	return lacking(turn.NoInterject, a.call(ctx, "_x.ai/interject", params, nil))
}

// Prompts returns how many prompts the session's history holds.
func (a *Agent) Prompts(ctx context.Context) (int, error) {
	var result struct {
		Points []struct {
			Index int `json:"prompt_index"`
		} `json:"rewind_points"`
	}
	if err := a.call(ctx, "_x.ai/rewind/points", sessionParams{a.session}, &result); err != nil {
		return 0, lacking(turn.NoRewind, err)
	}
	if result.Points == nil {
		return 0, turn.NoRewind
	}
	count := 0
	for _, point := range result.Points {
		count = max(count, point.Index+1)
	}
	return count, nil
}

// Rewind drops every prompt but the first keep.
func (a *Agent) Rewind(ctx context.Context, keep int) error {
	params := struct {
		sessionParams
		Target int    `json:"targetPromptIndex"`
		Force  bool   `json:"force"`
		Mode   string `json:"mode"`
	}{sessionParams{a.session}, keep, true, "conversation_only"}
	var result struct {
		Success bool `json:"success"`
	}
	err := a.call(ctx, "_x.ai/rewind/execute", params, &result)
	if _, refused := errors.AsType[*acp.Error](err); refused || err == nil && !result.Success {
		return turn.NoRewind
	}
	return lacking(turn.NoRewind, err)
}

// Flush closes the session, which makes the CLI write all of its history out.
func (a *Agent) Flush(ctx context.Context) error {
	release := a.process.holdRefreshes()
	defer release()
	return a.call(ctx, "session/close", sessionParams{a.session}, nil)
}

// Spent returns all that this process has spent, the open prompt included.
func (a *Agent) Spent(ctx context.Context) (turn.Spend, error) {
	var result struct {
		Usage totals `json:"usage"`
	}
	err := a.call(ctx, "_x.ai/session/usage", sessionParams{a.session}, &result)
	return result.Usage.spend(), err
}

func (a *Agent) promptEnded(frame acp.Frame) error {
	end, err := a.readEnd(frame)
	if err != nil {
		return err
	}
	if a.compacting {
		end = PromptEnd{Failure: turn.ErrCLICompacting, Spend: end.Spend, Unreported: 1}
	}
	a.errorType, a.compacting = "", false
	if !a.watch.reset(end.Stop == turn.StopCancelled) {
		return errOwnTool
	}
	return a.emit(end)
}

func (a *Agent) readEnd(frame acp.Frame) (PromptEnd, error) {
	if frame.Error != nil {
		var data struct {
			Kind  string `json:"error_kind"`
			Usage totals `json:"promptUsage"`
		}
		_ = acp.Decode(frame.Error.Data, &data) // it is often a bare string
		end := PromptEnd{Spend: data.Usage.spend()}
		if data.Kind == "max_tokens_truncation" {
			end.Stop = turn.StopMaxTokens
		} else {
			end.Failure = a.workspace.cli.Home.failure(complaintOf(frame.Error, a.errorType))
		}
		return end, nil
	}
	a.inferred.Store(true)
	var result struct {
		Stop string `json:"stopReason"`
		Meta struct {
			totals                  // of the last model call
			Usage    totals         `json:"usage"`
			Prompt   jsontext.Value `json:"promptId"`
			Category string         `json:"cancellationCategory"`
		} `json:"_meta"`
	}
	if err := acp.Decode(frame.Result, &result); err != nil {
		return PromptEnd{}, err
	}
	end := PromptEnd{Stop: turn.ParseStop(result.Stop), Stalled: result.Meta.Category == "action_stationarity", Spend: result.Meta.Usage.spend()}
	if end.Stop == turn.StopCancelled {
		a.cancelledID = cmp.Or(string(result.Meta.Prompt), a.promptID)
	}
	if last := result.Meta.usage(); last.Total() > 0 {
		end.Last = &last
	}
	return end, nil
}
