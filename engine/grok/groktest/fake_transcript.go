package groktest

import (
	"bytes"
	"encoding/json/v2"
	"os"
	"path/filepath"
	"slices"

	"gateway/engine/grok/acp"
	"gateway/engine/grok/scripted"
)

// A transcript is a session's history, kept where and how the real CLI keeps it.
type transcript struct {
	id, dir string
	lines   []line // the first is the system prompt
}

type line struct {
	Type      string     `json:"type"`
	Content   string     `json:"content"`
	CallID    string     `json:"tool_call_id,omitzero"`
	Calls     []lineCall `json:"tool_calls,omitzero"`
	Synthetic string     `json:"synthetic_reason,omitzero"`
	Prompt    *int       `json:"prompt_index,omitzero"`
	Model     string     `json:"model,omitzero"`
	Effort    string     `json:"effort,omitzero"`
}

type lineCall struct {
	ID        string `json:"id"`
	Arguments string `json:"arguments"`
}

const transcriptName = "chat_history.jsonl"

func (f *fake) sessionDir(cwd, id string) string {
	return filepath.Join(f.home, "sessions", filepath.Base(cwd), id)
}

func (f *fake) load(cwd, id string) (*transcript, *acp.Error) {
	t := &transcript{id: id, dir: f.sessionDir(cwd, id)}
	data, _ := os.ReadFile(filepath.Join(t.dir, transcriptName))
	for text := range bytes.Lines(data) {
		var l line
		if json.Unmarshal(text, &l) == nil {
			t.lines = append(t.lines, l)
		}
	}
	if len(t.lines) == 0 {
		return nil, &acp.Error{Code: -32603, Message: "Internal error", Data: raw(`{"code":"FS_NOT_FOUND"}`)}
	}
	return t, nil
}

func (f *fake) place(t *transcript, cwd string) {
	t.dir = f.sessionDir(cwd, t.id)
	_ = os.MkdirAll(t.dir, 0o700)
	t.save()
}

func (t *transcript) save() {
	var data []byte
	for _, l := range t.lines {
		data = append(append(data, encode(l)...), '\n')
	}
	path := filepath.Join(t.dir, transcriptName)
	if os.WriteFile(path+".new", data, 0o600) == nil {
		_ = os.Rename(path+".new", path)
	}
}

func (t *transcript) add(l line) {
	t.lines = append(t.lines, l)
	appendLine(filepath.Join(t.dir, transcriptName), l)
}

// prompts returns the index of each prompt's line.
func (t *transcript) prompts() []int {
	var at []int
	for i, l := range t.lines {
		if l.Prompt != nil {
			at = append(at, i)
		}
	}
	return at
}

func (t *transcript) rewind(keep int) bool {
	at := t.prompts()
	if keep >= len(at) {
		return false
	}
	t.lines = t.lines[:at[keep]]
	t.save()
	return true
}

// closeCalls gives a result to each call of the last step that has none.
func (t *transcript) closeCalls() {
	for i, l := range slices.Backward(t.lines) {
		if l.Type != "assistant" {
			continue
		}
		for _, call := range l.Calls {
			if !slices.ContainsFunc(t.lines[i:], func(l line) bool { return l.CallID == call.ID }) {
				t.add(line{Type: "tool_result", CallID: call.ID, Content: "Tool execution was cancelled (not executed)."})
			}
		}
		return
	}
}

func (t *transcript) request() *scripted.Request {
	req := &scripted.Request{Session: t.id, Model: t.lines[0].Model}
	req.Reasoning.Effort = t.lines[0].Effort
	for _, l := range t.lines {
		if l.Type == "tool_result" {
			req.Input = append(req.Input, scripted.Entry{Type: "function_call_output", CallID: l.CallID, Output: scripted.Content(l.Content)})
		} else if l.Content != "" {
			req.Input = append(req.Input, scripted.Entry{Type: "message", Role: l.Type, Content: scripted.Content(l.Content)})
		}
		for _, call := range l.Calls {
			req.Input = append(req.Input, scripted.Entry{Type: "function_call", CallID: call.ID, Arguments: call.Arguments})
		}
	}
	return req
}
