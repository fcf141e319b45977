package grok

import (
	"bytes"
	"os"
	"path/filepath"

	"gateway/engine/acp"
	"gateway/engine/turn"
)

func (h Home) logDir() string { return filepath.Join(string(h), "logs") }

// dropLog deletes the CLI's own log, which quotes xAI's errors and, after a
// failure, the end of the token. It cannot be switched off.
func (h Home) dropLog() { _ = os.RemoveAll(h.logDir()) }

// isPrinting reports whether a workspace holds a one-shot run, which may yet
// need the log.
func (h Home) isPrinting(id string) bool {
	_, err := os.Stat(h.Own("run", id, promptFile))
	return err == nil
}

// LastUsage looks a process's last model call up in the CLI's log. A one-shot
// run that is stopped at its tool calls reports that call nowhere else. The
// result is nil when the log does not say.
func (w *Workspace) LastUsage(p *Process) (last *turn.Usage) {
	log, _ := os.ReadFile(filepath.Join(w.cli.Home.logDir(), "unified.jsonl"))
	for line := range bytes.Lines(log) {
		var entry struct {
			PID    int `json:"pid"`
			Tokens struct {
				Input     int64 `json:"prompt_tokens"`
				Cached    int64 `json:"cached_prompt_tokens"`
				Output    int64 `json:"completion_tokens"`
				Reasoning int64 `json:"reasoning_tokens"`
			} `json:"ctx"`
		}
		if bytes.Contains(line, []byte(`"shell.turn.inference_done"`)) && acp.Decode(line, &entry) == nil && entry.PID == p.pid {
			t := entry.Tokens
			last = new(totals{Input: t.Input, Cached: t.Cached, Output: t.Output, Reasoning: t.Reasoning}.usage())
		}
	}
	return last
}
