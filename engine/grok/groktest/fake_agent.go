package groktest

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"gateway/engine/grok"
	"gateway/engine/grok/acp"
	"gateway/engine/grok/scripted"
)

// An agent is the fake's `grok agent stdio`, with one session.
type agent struct {
	*fake
	conn     *acp.Conn
	endpoint string

	mu            sync.Mutex // guards the rest
	transcript    *transcript
	interjections []string
	cancel        context.CancelFunc
	spent         tally
}

// params has the parameters of every method that the fake knows.
type params struct {
	Session string `json:"sessionId"`
	Cwd     string `json:"cwd"`
	Servers []struct {
		URL string `json:"url"`
	} `json:"mcpServers"`
	Meta struct {
		System string         `json:"systemPromptOverride"`
		Schema jsontext.Value `json:"outputSchema"`
	} `json:"_meta"`
	Prompt        []block `json:"prompt"`
	Text          string  `json:"text"`
	Target        int     `json:"targetPromptIndex"`
	Model         string  `json:"modelId"`
	Value         string  `json:"value"`
	SourceSession string  `json:"sourceSessionId"`
	SourceCwd     string  `json:"sourceCwd"`
	NewSession    string  `json:"newSessionId"`
	NewCwd        string  `json:"newCwd"`
}

type block struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func textOf(blocks []block) string {
	var texts []string
	for _, b := range blocks {
		if b.Type == "image" {
			b.Text = scripted.Picture
		}
		texts = append(texts, b.Text)
	}
	return strings.Join(texts, "\n")
}

func raw(format string, args ...any) jsontext.Value { return fmt.Appendf(nil, format, args...) }

var errNoMethod = &acp.Error{Code: acp.MethodNotFound, Message: "method not found"}

func (f *fake) runAgent() error {
	a := &agent{fake: f, conn: acp.NewConn(os.Stdout), cancel: func() {}}
	return a.conn.Serve(os.Stdin, func(frame acp.Frame) error {
		var p params
		_ = json.Unmarshal(frame.Params, &p)
		a.mu.Lock()
		defer a.mu.Unlock()
		switch {
		case frame.Method == "session/cancel":
			a.cancel()
		case frame.Method == "session/prompt":
			var ctx context.Context
			ctx, a.cancel = context.WithCancel(context.Background())
			a.transcript.add(line{Type: "user", Content: textOf(p.Prompt), Prompt: new(len(a.transcript.prompts()))})
			go func() { _ = a.conn.Respond(frame.ID, a.runTurn(ctx, p.Meta.Schema)) }()
		case a.Plain && (strings.HasPrefix(frame.Method, "_x.ai/") || frame.Method == "session/resume"):
			return a.conn.Respond(frame.ID, errNoMethod)
		case frame.Method == "session/new" && a.Die:
			os.Exit(3)
		case frame.Method != "session/new" || !a.Stall:
			return a.conn.Respond(frame.ID, a.answer(frame.Method, p))
		}
		return nil
	})
}

func (a *agent) answer(method string, p params) any {
	switch method {
	case "initialize":
		if a.Plain {
			return raw(`{"protocolVersion":1}`)
		}
		a.extension("_x.ai/settings/update", `{}`)
		return raw(`{"protocolVersion":1,"agentCapabilities":{"sessionCapabilities":{"resume":{}}},`+
			`"_meta":{"agentVersion":%q,"modelState":%s}}`, cmp.Or(a.Release, grok.TestedVersion), a.modelState(""))
	case "_x.ai/auth/info":
		return raw(`{"email":%q}`, scripted.Email)
	case "_x.ai/billing":
		return jsontext.Value(a.get("/v1/billing"))
	case "session/new", "session/resume":
		return a.open(p)
	case "_x.ai/session/fork":
		source, err := a.load(p.SourceCwd, p.SourceSession)
		if err != nil {
			return err
		}
		source.id, source.dir = cmp.Or(p.NewSession, rand.Text()), ""
		a.place(source, p.NewCwd)
		return raw(`{"newSessionId":%q}`, source.id)
	}
	if a.transcript == nil || p.Session != a.transcript.id {
		return &acp.Error{Code: acp.InvalidParams, Message: "no such session"}
	}
	return a.steer(method, p)
}

// steer answers the methods that act on the open session.
func (a *agent) steer(method string, p params) any {
	t := a.transcript
	switch method {
	case "session/close":
	case "_x.ai/interject":
		a.interjections = append(a.interjections, p.Text)
	case "_x.ai/rewind/points":
		var points []string
		for i := range t.prompts() {
			points = append(points, fmt.Sprintf(`{"prompt_index":%d}`, i))
		}
		return raw(`{"rewind_points":[%s]}`, strings.Join(points, ","))
	case "_x.ai/rewind/execute":
		return raw(`{"success":%t}`, t.rewind(p.Target))
	case "_x.ai/session/usage":
		return raw(`{"usage":{%s}}`, a.spent.fields())
	case "session/set_model": // which, as in the real one, loses the system prompt
		t.lines[0].Model, t.lines[0].Content = p.Model, "placeholder"
		t.save()
	case "session/set_config_option":
		t.lines[0].Effort = p.Value
		t.save()
		return a.describe()
	default:
		return errNoMethod
	}
	return struct{}{}
}

func (a *agent) modelIDs() []string {
	var list struct {
		Data []struct {
			ID string `json:"id"`
		} `json:"data"`
	}
	_ = json.Unmarshal([]byte(a.get("/v1/models")), &list)
	var ids []string
	for _, m := range list.Data {
		ids = append(ids, m.ID)
	}
	return ids
}

func (a *agent) modelState(current string) string {
	var entries []string
	for _, id := range a.modelIDs() {
		current = cmp.Or(current, id)
		entries = append(entries, fmt.Sprintf(`{"modelId":%[1]q,"name":%[1]q,"_meta":{"totalContextTokens":256000,`+
			`"reasoningEfforts":[{"value":"high","default":true},{"value":"medium"},{"value":"low"}]}}`, id))
	}
	return fmt.Sprintf(`{"currentModelId":%q,"availableModels":[%s]}`, current, strings.Join(entries, ","))
}

func (a *agent) describe() jsontext.Value {
	head := a.transcript.lines[0]
	return raw(`{"sessionId":%q,"models":%s,"configOptions":[{"id":"reasoning_effort","currentValue":%q}]}`,
		a.transcript.id, a.modelState(head.Model), head.Effort)
}

func (a *agent) open(p params) any {
	if !a.signedIn() {
		return &acp.Error{Code: -32000, Message: "Authentication required"}
	}
	if p.Session == "" {
		// Like the real one, it silently replaces what it does not know.
		known := func(wanted string, offered ...string) string { return offered[max(slices.Index(offered, wanted), 0)] }
		a.transcript = &transcript{id: rand.Text(), lines: []line{{
			Type: "system", Model: known(flagValue("-m"), a.modelIDs()...), Effort: known(flagValue("--reasoning-effort"), "high", "medium", "low"),
		}}}
	} else if loaded, err := a.load(p.Cwd, p.Session); err != nil {
		return err
	} else {
		a.transcript = loaded
	}
	a.transcript.lines[0].Content = cmp.Or(p.Meta.System, a.transcript.lines[0].Content)
	a.transcript.closeCalls()
	a.place(a.transcript, p.Cwd)
	a.endpoint = p.Servers[0].URL
	a.update(`"sessionUpdate":"available_commands_update","_meta":{"tools":%s}`, a.advertised())
	go func(endpoint string) {
		a.extension("_x.ai/mcp_initialized", fmt.Sprintf(`{"mcpToolCount":%d}`, listTools(endpoint)))
	}(a.endpoint)
	return a.describe()
}

func (a *agent) update(format string, args ...any) {
	_ = a.conn.Notify("session/update", raw(`{"sessionId":"s","update":{`+format+`}}`, args...))
}

func (a *agent) extension(method, params string) {
	if !a.Plain {
		_ = a.conn.Notify(method, jsontext.Value(params))
	}
}
