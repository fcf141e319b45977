package responses

import (
	"gateway/engine/turn"
	"gateway/engine/wire"
)

type status string

const (
	inProgress status = "in_progress"
	completed  status = "completed"
	incomplete status = "incomplete"
	failed     status = "failed"
)

// A response is sent with the members of an echo added.
type response struct {
	ID          string             `json:"id"`
	Object      string             `json:"object"`
	CreatedAt   int64              `json:"created_at"`
	CompletedAt *int64             `json:"completed_at"`
	Model       string             `json:"model"`
	Status      status             `json:"status"`
	Error       *wire.OpenAIError  `json:"error"`
	Incomplete  *incompleteDetails `json:"incomplete_details"`
	Output      []outputItem       `json:"output"`
	Usage       *usage             `json:"usage"`
	EndTurn     *bool              `json:"end_turn,omitzero"`
}

type incompleteDetails struct {
	Reason string `json:"reason"`
}

type outputItem struct {
	Type      string        `json:"type"`
	ID        string        `json:"id"`
	Status    status        `json:"status"`
	Role      string        `json:"role,omitzero"`
	Content   []outputPart  `json:"content,omitzero"`
	Summary   []outputPart  `json:"summary,omitzero"`
	CallID    string        `json:"call_id,omitzero"`
	Namespace string        `json:"namespace,omitzero"`
	Name      string        `json:"name,omitzero"`
	Arguments *string       `json:"arguments,omitzero"`
	Input     *string       `json:"input,omitzero"`
	Action    *searchAction `json:"action,omitzero"`
}

type outputPart struct {
	Type        string     `json:"type"`
	Text        string     `json:"text"`
	Annotations []struct{} `json:"annotations,omitzero"`
	Logprobs    []struct{} `json:"logprobs,omitzero"`
}

type usage struct {
	Input        int64 `json:"input_tokens"`
	InputDetails struct {
		Cached  int64 `json:"cached_tokens"`
		Written int64 `json:"cache_write_tokens"`
	} `json:"input_tokens_details"`
	Output        int64 `json:"output_tokens"`
	OutputDetails struct {
		Reasoning int64 `json:"reasoning_tokens"`
	} `json:"output_tokens_details"`
	Total int64 `json:"total_tokens"`
}

func usageOf(u *turn.Usage) *usage {
	if u == nil {
		return nil
	}
	out := &usage{Input: u.Input(), Output: u.Output, Total: u.Total()}
	out.InputDetails.Cached, out.OutputDetails.Reasoning = u.CachedInput, u.Reasoning
	return out
}

// event has the fields of every server-sent event.
type event struct {
	Type     string    `json:"type"`
	Sequence int       `json:"sequence_number"`
	Response *response `json:"response,omitzero"`

	ItemID       string      `json:"item_id,omitzero"`
	OutputIndex  *int        `json:"output_index,omitzero"`
	ContentIndex *int        `json:"content_index,omitzero"`
	SummaryIndex *int        `json:"summary_index,omitzero"`
	Item         *outputItem `json:"item,omitzero"`
	Part         *outputPart `json:"part,omitzero"`
	Delta        *string     `json:"delta,omitzero"`
	Text         *string     `json:"text,omitzero"`
	Arguments    *string     `json:"arguments,omitzero"`
	Input        *string     `json:"input,omitzero"`
	Logprobs     []struct{}  `json:"logprobs,omitzero"`
}

// A form is how one kind of item appears on the wire.
type form struct {
	itemType, idPrefix string
	partType           string // empty for calls, which have no parts
	partEvent          string
	textEvent          string
}

// A client drops an id that has no underscore from its later requests. Reasoning
// needs that: OpenAI answers 404 to a reasoning id that it never issued, so the
// conversation could not go back there.
var (
	messageForm   = form{"message", "msg_", "output_text", "response.content_part", "response.output_text"}
	reasoningForm = form{"reasoning", "rs", "summary_text", "response.reasoning_summary_part", "response.reasoning_summary_text"}
	functionForm  = form{"function_call", "fc_", "", "", "response.function_call_arguments"}
	freeformForm  = form{"custom_tool_call", "ctc_", "", "", "response.custom_tool_call_input"}
)

func formOf(it turn.Item) *form {
	switch {
	case it.Kind == turn.Assistant:
		return &messageForm
	case it.Kind == turn.Reasoning:
		return &reasoningForm
	case it.Freeform:
		return &freeformForm
	default:
		return &functionForm
	}
}

func (f *form) part(text string) *outputPart {
	part := &outputPart{Type: f.partType, Text: text}
	if f == &messageForm {
		part.Annotations, part.Logprobs = []struct{}{}, []struct{}{}
	}
	return part
}

func (f *form) item(id string, it turn.Item, state status) outputItem {
	out := outputItem{Type: f.itemType, ID: id, Status: state, CallID: it.CallID, Namespace: it.Tool.Namespace, Name: it.Tool.Name}
	parts, arguments := []outputPart{}, ""
	if state == completed {
		parts, arguments = append(parts, *f.part(it.Text())), it.Arguments
	}
	switch f {
	case &messageForm:
		out.Role, out.Content = "assistant", parts
	case &reasoningForm:
		out.Summary = parts
	case &functionForm:
		out.Arguments = &arguments
	default:
		out.Input = &arguments
	}
	return out
}
