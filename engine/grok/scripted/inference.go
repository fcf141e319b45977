package scripted

import (
	"crypto/rand"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"path"
	"strings"
)

// BareHeader asks for a reply as bare steps, for a CLI that is itself a stand-in.
const BareHeader = "X-Bare-Steps"

// isModelCall goes by the body as well as the path, which a later CLI may change. The
// same body on its way to another host is an upload.
func (b *Backend) isModelCall(r *http.Request, body []byte) bool {
	if r.URL.IsAbs() && "http://"+r.Host != b.URL || r.TLS != nil {
		return false
	}
	var call struct {
		Model  string `json:"model"`
		Stream bool   `json:"stream"`
	}
	return path.Base(r.URL.Path) == "responses" || json.Unmarshal(body, &call) == nil && call.Model != "" && call.Stream
}

func (b *Backend) infer(w http.ResponseWriter, r *http.Request, body []byte) {
	req := &Request{Size: len(body)}
	if json.Unmarshal(body, req) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	b.mu.Lock()
	reply := b.otherwise
	if len(b.script) > 0 {
		reply, b.script = b.script[0], b.script[1:]
	}
	if !b.account.Forgetful {
		b.requests = append(b.requests, req)
	}
	b.mu.Unlock()

	out := &eventStream{w: w, model: req.Model, usage: UsualUsage, status: "completed"}
	for _, step := range reply(req) {
		step.CallID = "call_" + rand.Text()
		switch {
		case step.Kind == KindWait:
			step.wait(r.Context())
		case r.Header.Get(BareHeader) != "":
			_, _ = w.Write(append(encode(step), '\n'))
			w.(http.Flusher).Flush()
		case !out.add(step):
			return
		}
	}
	if r.Header.Get(BareHeader) == "" {
		out.finish()
	}
}

// An eventStream writes steps as xAI's Responses API would.
type eventStream struct {
	w        http.ResponseWriter
	model    string
	sequence int
	items    []streamedItem
	usage    Usage
	status   string
	cutBy    string // why the reply is incomplete
}

type streamedItem struct {
	Step
	text *strings.Builder
}

func (it streamedItem) json(index int, status string) string {
	head, text := fmt.Sprintf(`{"id":"item_%d","status":%q,`, index, status), encode(it.text.String())
	switch it.Kind {
	case KindText:
		return fmt.Sprintf(`%s"type":"message","role":"assistant","content":[{"type":"output_text","text":%s,"annotations":[]}]}`, head, text)
	case KindThought:
		return fmt.Sprintf(`%s"type":"reasoning","encrypted_content":"sealed","summary":[{"type":"summary_text","text":%s}]}`, head, text)
	case KindSearch:
		return fmt.Sprintf(`%s"type":"web_search_call","action":{"type":"search","query":%s,"sources":[{"type":"url","url":%q}]}}`, head, encode(it.Text), it.Source)
	default:
		return fmt.Sprintf(`%s"type":"function_call","name":%q,"call_id":%q,"arguments":%s}`, head, it.Tool, it.CallID, text)
	}
}

func (s *eventStream) add(step Step) (more bool) {
	switch step.Kind {
	case KindReject:
		s.w.Header().Set("Content-Type", "application/json")
		if step.Window > 0 {
			s.w.Header().Set("x-grok-context-window", fmt.Sprint(step.Window))
		}
		s.w.WriteHeader(step.Status)
		_, _ = fmt.Fprintf(s.w, `{"error":%s}`, encode(step.Text))
		return false
	case KindDrop:
		panic(http.ErrAbortHandler)
	case KindUsage:
		s.usage = step.Usage
	case KindTruncate:
		s.status, s.cutBy = "incomplete", step.Text
	case KindText:
		s.delta(step, "output_text", `"content_index":0,"logprobs":[],`)
	case KindThought:
		s.delta(step, "reasoning_summary_text", `"summary_index":0,`)
	case KindCall:
		last := s.delta(step, "function_call_arguments", "")
		s.emit("output_item.done", fmt.Sprintf(`"output_index":%d,"item":%s`, last, s.items[last].json(last, "completed")))
	case KindSearch:
		s.search(step)
	default:
		panic("this step can only be sent bare")
	}
	return true
}

func (s *eventStream) delta(step Step, kind, fields string) (index int) {
	index = len(s.items) - 1
	if index < 0 || s.items[index].Kind != step.Kind || step.Kind == KindCall {
		s.items, index = append(s.items, streamedItem{step, new(strings.Builder)}), index+1
		s.emit("output_item.added", fmt.Sprintf(`"output_index":%d,"item":%s`, index, s.items[index].json(index, "in_progress")))
	}
	s.items[index].text.WriteString(step.Text)
	s.emit(kind+".delta", fmt.Sprintf(`"item_id":"item_%[1]d","output_index":%[1]d,%[2]s"delta":%[3]s`, index, fields, encode(step.Text)))
	return index
}

func (s *eventStream) search(step Step) {
	index, item := len(s.items), streamedItem{step, new(strings.Builder)}
	s.items = append(s.items, item)
	s.emit("output_item.added", fmt.Sprintf(`"output_index":%d,"item":%s`, index, item.json(index, "in_progress")))
	s.emit("web_search_call.in_progress", fmt.Sprintf(`"item_id":"item_%[1]d","output_index":%[1]d`, index))
	s.emit("output_item.done", fmt.Sprintf(`"output_index":%d,"item":%s`, index, item.json(index, "completed")))
}

func (s *eventStream) finish() {
	var items []string
	for i, it := range s.items {
		items = append(items, it.json(i, "completed"))
	}
	u, details := s.usage, ""
	if s.status == "incomplete" {
		details = fmt.Sprintf(`"incomplete_details":{"reason":%q},`, s.cutBy)
	}
	s.emit(s.status, s.response(s.status, fmt.Sprintf(`%s"output":[%s],"usage":{"input_tokens":%d,"output_tokens":%d,"total_tokens":%d,`+
		`"cost_in_usd_ticks":%d,"input_tokens_details":{"cached_tokens":%d},"output_tokens_details":{"reasoning_tokens":0}}`,
		details, strings.Join(items, ","), u.Input, u.Output, u.Input+u.Output, u.CostTicks, u.Cached)))
}

func (s *eventStream) response(status, fields string) string {
	return fmt.Sprintf(`"response":{"id":"resp_1","object":"response","created_at":1,"model":%q,"status":%q,%s}`, s.model, status, fields)
}

func (s *eventStream) emit(kind, fields string) {
	s.sequence++
	if s.sequence == 1 {
		s.w.Header().Set("Content-Type", "text/event-stream")
		s.emit("created", s.response("in_progress", `"output":[]`))
		s.sequence++
	}
	_, _ = fmt.Fprintf(s.w, "event: response.%[1]s\ndata: {\"type\":\"response.%[1]s\",\"sequence_number\":%[2]d,%[3]s}\n\n", kind, s.sequence, fields)
	s.w.(http.Flusher).Flush()
}
