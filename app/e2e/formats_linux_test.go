package e2e

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"sync/atomic"
	"testing"

	"gateway/engine/grok/scripted"
)

// A dialect words a tool loop in one format. All but Codex's name no conversation.
type dialect struct {
	name, path string
	// body takes the history, and step a call's id and its quoted result.
	body, step string
}

const (
	responsesBody = `{"model":"grok-4.7","stream":true,"input":[{"role":"user","content":"go"}%s],"tools":[{"type":"function","name":"echo"}]}`
	responsesStep = `,{"type":"function_call","call_id":%[1]q,"name":"echo","arguments":%[3]q},{"type":"function_call_output","call_id":%[1]q,"output":%[2]s}`
)

var dialects = []dialect{
	{"codex", "/responses", responsesBody, responsesStep},
	{"responses", "/responses", responsesBody, responsesStep},
	{
		"messages", "/messages", `{"model":"grok-4.7","stream":true,"messages":[{"role":"user","content":"go"}%s],"tools":[{"name":"echo"}]}`,
		`,{"role":"assistant","content":[{"type":"tool_use","id":%[1]q,"name":"echo","input":%[3]s}]},` +
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":%[1]q,"content":%[2]s}]}`,
	},
	{
		"chat", "/chat/completions", `{"model":"grok-4.7","stream":true,"messages":[{"role":"user","content":"go"}%s],"tools":[{"function":{"name":"echo"}}]}`,
		`,{"role":"assistant","tool_calls":[{"id":%[1]q,"function":{"name":"echo","arguments":%[3]q}}]},{"role":"tool","tool_call_id":%[1]q,"content":%[2]s}`,
	},
}

var callID = regexp.MustCompile(`call_(?:s\w{33}|[A-Z2-7]{26})`)

// BenchmarkFormats takes the same resumable tool steps in each format.
func BenchmarkFormats(b *testing.B) {
	for _, size := range []struct {
		name          string
		steps, output int
	}{{"60KB", 14, 3500}, {"1MB", 100, 9000}, {"11MB", 100, 95_000}} {
		for _, d := range dialects {
			b.Run(size.name+"/"+d.name, func(b *testing.B) {
				m := benchMachine(b, `"mode": "resumable"`)
				var (
					serial  atomic.Int32
					history []byte
				)
				input := func() string { return fmt.Sprintf(`{"n":%d}`, serial.Load()) }
				m.backend.Otherwise(func(*scripted.Request) []scripted.Step {
					serial.Add(1)
					return []scripted.Step{scripted.Use("echo", input())}
				})
				step := func(output int) {
					id := callID.Find(m.post(d, fmt.Appendf(nil, d.body, history)))
					quoted, _ := jsontext.AppendQuote(nil, source(output))
					history = fmt.Appendf(history, d.step, id, quoted, input())
				}
				for range size.steps {
					step(size.output)
				}
				step(110)
				before := m.cpu()
				for b.Loop() {
					step(110)
				}
				b.ReportMetric(milliseconds(m.cpu()-before)/float64(b.N), "cpu-ms/step")
			})
		}
	}
}

func (m *machine) post(d dialect, body []byte) []byte {
	chat := m.chat()
	request, err := http.NewRequestWithContext(m.Context(), http.MethodPost, chat.Endpoint+d.path, bytes.NewReader(body))
	m.must(err)
	request.Header = http.Header{"X-Api-Key": {chat.Token}}
	if d.name == "codex" {
		request.Header.Set("Thread-Id", "one")
	}
	response, err := http.DefaultClient.Do(request)
	m.must(err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	m.must(err)
	m.equal("the status", response.StatusCode, http.StatusOK)
	return reply
}
