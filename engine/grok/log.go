package grok

import (
	"bytes"
	"encoding/json/jsontext"
	"os"
	"path/filepath"
	"slices"

	"gateway/engine/grok/acp"
	"gateway/engine/turn"
)

func (h Home) logDir() string { return filepath.Join(string(h), "logs") }

// dropLog deletes the CLI's own log, which quotes xAI's errors and, after a
// failure, the end of the token. It cannot be switched off. While a one-shot run
// may yet need it, it is left for the last such run to delete.
func (h Home) dropLog() {
	runs, _ := os.ReadDir(h.Own("run"))
	printing := slices.ContainsFunc(runs, func(run os.DirEntry) bool {
		_, err := os.Stat(h.Own("run", run.Name(), promptFile))
		return err == nil
	})
	if !printing {
		_ = os.RemoveAll(h.logDir())
	}
}

// logged decodes the details of a process's latest log entry of some kind, and
// reports whether there was one.
func (h Home) logged(p *Process, kind string, details any) bool {
	log, _ := os.ReadFile(filepath.Join(h.logDir(), "unified.jsonl"))
	for _, line := range slices.Backward(bytes.Split(log, []byte("\n"))) {
		var entry struct {
			PID     int            `json:"pid"`
			Kind    string         `json:"msg"`
			Details jsontext.Value `json:"ctx"`
		}
		if p != nil && bytes.Contains(line, []byte(kind)) && acp.Decode(line, &entry) == nil && entry.PID == p.pid && entry.Kind == kind {
			return acp.Decode(entry.Details, details) == nil
		}
	}
	return false
}

// LastUsage looks a process's last model call up in the CLI's log. A one-shot
// run that is stopped at its tool calls reports that call nowhere else. The
// result is nil when the log does not say.
func (w *Workspace) LastUsage(p *Process) *turn.Usage {
	var t struct {
		Input     int64 `json:"prompt_tokens"`
		Cached    int64 `json:"cached_prompt_tokens"`
		Output    int64 `json:"completion_tokens"`
		Reasoning int64 `json:"reasoning_tokens"`
	}
	if !w.cli.Home.logged(p, "shell.turn.inference_done", &t) {
		return nil
	}
	return new(totals{Input: t.Input, Cached: t.Cached, Output: t.Output, Reasoning: t.Reasoning}.usage())
}
