package responses

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

var calls = []turn.Item{
	{Kind: turn.Call, CallID: "c1", Tool: turn.ToolName{Namespace: "n", Name: "f"}, Arguments: "{}"},
	{Kind: turn.Call, CallID: "c2", Tool: turn.ToolName{Name: "p"}, Arguments: "patch", Freeform: true},
}

func fullReply(r *turn.Reply) {
	r.Say(turn.Reasoning, "hm")
	r.Say(turn.Assistant, "a\n\n")
	r.Say(turn.Assistant, "b")
	r.Finish(turn.StopEndTurn, &turn.Usage{FreshInput: 1, CachedInput: 2, Output: 4, Reasoning: 3}, calls...)
}

var randomPart = regexp.MustCompile(`_?[A-Z2-7]{26}"`)

var endTime = regexp.MustCompile(`"completed_at":\d+`)

// encode numbers the random ids in order of appearance.
func encode(stream bool, produce func(*turn.Reply)) string {
	reply, e := turn.NewReply(), newEncoder(&wire.Request{Model: "m", Stream: stream}, time.Unix(9, 0))
	produce(reply)
	for _, ev := range reply.Take(nil) {
		e.Add(ev)
	}
	var ids []string
	return randomPart.ReplaceAllStringFunc(endTime.ReplaceAllString(string(e.Take()), `"completed_at":10`), func(id string) string {
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
		return fmt.Sprintf(`_%d"`, slices.Index(ids, id))
	})
}

// events checks each event's framing and number, and returns its type and its other members.
func events(t *testing.T, stream string) (lines []string) {
	t.Helper()
	for i, block := range strings.Split(strings.TrimSuffix(stream, "\n\n"), "\n\n") {
		name, data, _ := strings.Cut(strings.TrimPrefix(block, "event: "), "\ndata: ")
		rest, ok := strings.CutPrefix(data, fmt.Sprintf(`{"type":%q,"sequence_number":%d,`, name, i))
		if !ok || !jsontext.Value(data).IsValid() {
			t.Fatalf("event %d is %q", i, block)
		}
		lines = append(lines, strings.TrimPrefix(name, "response.")+" "+strings.TrimSuffix(rest, "}"))
	}
	return lines
}

const (
	head      = `{"id":"resp_0","object":"response","created_at":9,"completed_at":`
	opening   = `"response":` + head + `null,"model":"m","status":"in_progress","error":null,"incomplete_details":null,"output":[],"usage":null}`
	thought   = `{"type":"reasoning","id":"rs_1","status":"completed","summary":[{"type":"summary_text","text":"hm"}]}`
	answer    = `{"type":"message","id":"msg_2","status":"completed","role":"assistant","content":[{"type":"output_text","text":"a\n\nb","annotations":[],"logprobs":[]}]}`
	function  = `{"type":"function_call","id":"fc_3","status":"completed","call_id":"c1","namespace":"n","name":"f","arguments":"{}"}`
	custom    = `{"type":"custom_tool_call","id":"ctc_4","status":"completed","call_id":"c2","name":"p","input":"patch"}`
	wholeBody = head + `10,"model":"m","status":"completed","error":null,"incomplete_details":null,"output":[` + thought + "," + answer + "," + function + "," + custom +
		`],"usage":{"input_tokens":3,"input_tokens_details":{"cached_tokens":2,"cache_write_tokens":0},"output_tokens":4,"output_tokens_details":{"reasoning_tokens":3},"total_tokens":7}}`
)

func TestTheStreamsOrderAndShapes(t *testing.T) {
	const inThought, inAnswer = `"item_id":"rs_1","output_index":0,"summary_index":0,`, `"item_id":"msg_2","output_index":1,"content_index":0,`
	want := []string{
		`created ` + opening,
		`in_progress ` + opening,
		`output_item.added "output_index":0,"item":{"type":"reasoning","id":"rs_1","status":"in_progress","summary":[]}`,
		`reasoning_summary_part.added ` + inThought + `"part":{"type":"summary_text","text":""}`,
		`reasoning_summary_text.delta ` + inThought + `"delta":"hm"`,
		`reasoning_summary_text.done ` + inThought + `"text":"hm"`,
		`reasoning_summary_part.done ` + inThought + `"part":{"type":"summary_text","text":"hm"}`,
		`output_item.done "output_index":0,"item":` + thought,
		`output_item.added "output_index":1,"item":{"type":"message","id":"msg_2","status":"in_progress","role":"assistant","content":[]}`,
		`content_part.added ` + inAnswer + `"part":{"type":"output_text","text":"","annotations":[],"logprobs":[]}`,
		`output_text.delta ` + inAnswer + `"delta":"a\n\n","logprobs":[]`,
		`output_text.delta ` + inAnswer + `"delta":"b","logprobs":[]`,
		`output_text.done ` + inAnswer + `"text":"a\n\nb","logprobs":[]`,
		`content_part.done ` + inAnswer + `"part":{"type":"output_text","text":"a\n\nb","annotations":[],"logprobs":[]}`,
		`output_item.done "output_index":1,"item":` + answer,
		`output_item.added "output_index":2,"item":{"type":"function_call","id":"fc_3","status":"in_progress","call_id":"c1","namespace":"n","name":"f","arguments":""}`,
		`function_call_arguments.delta "item_id":"fc_3","output_index":2,"delta":"{}"`,
		`function_call_arguments.done "item_id":"fc_3","output_index":2,"arguments":"{}"`,
		`output_item.done "output_index":2,"item":` + function,
		`output_item.added "output_index":3,"item":{"type":"custom_tool_call","id":"ctc_4","status":"in_progress","call_id":"c2","name":"p","input":""}`,
		`custom_tool_call_input.delta "item_id":"ctc_4","output_index":3,"delta":"patch"`,
		`custom_tool_call_input.done "item_id":"ctc_4","output_index":3,"input":"patch"`,
		`output_item.done "output_index":3,"item":` + custom,
		`completed "response":` + wholeBody,
	}
	if got := events(t, encode(true, fullReply)); !slices.Equal(got, want) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
}

func TestAResponseThatIsNotStreamedIsOneDocument(t *testing.T) {
	if got := encode(false, fullReply); got != wholeBody {
		t.Errorf("got %s", got)
	}
}

func TestOurItemsComeBackAsTheyLeft(t *testing.T) {
	var sent struct {
		Output jsontext.Value `json:"output"`
	}
	if err := json.Unmarshal([]byte(encode(false, fullReply)), &sent); err != nil {
		t.Fatal(err)
	}
	want := append([]turn.Item{turn.Message(turn.Reasoning, "hm"), turn.Message(turn.Assistant, "a\n\nb")}, calls...)
	if got := mustParse(t, with(`"input":`+string(sent.Output))).items; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestOtherEndings(t *testing.T) {
	for want, end := range map[string]func(*turn.Reply){
		`^incomplete .*"reason":"max_output_tokens".*"status":"incomplete","role".*"text":"half"`: func(r *turn.Reply) { r.Finish(turn.StopMaxTokens, nil) },
		`^incomplete .*"completed_at":null.*"reason":"content_filter"`:                            func(r *turn.Reply) { r.Finish(turn.StopRefusal, nil) },
		`^failed .*"code":"rate_limit".*"output":\[\],"usage":null}$`:                             func(r *turn.Reply) { r.Fail(turn.ErrRateLimited) },
	} {
		got := events(t, encode(true, func(r *turn.Reply) { r.Say(turn.Assistant, "half"); end(r) }))
		if last := got[len(got)-1]; !regexp.MustCompile(want).MatchString(last) {
			t.Errorf("got %s", last)
		}
	}
}

func BenchmarkDelta(b *testing.B) {
	e := newEncoder(&wire.Request{Model: "m", Stream: true}, time.Now())
	for b.Loop() {
		e.Add(turn.Event{Kind: turn.Assistant, Delta: "word "})
		e.Take()
	}
}

func TestAReasoningIDIsOneThatAClientDrops(t *testing.T) {
	e := newEncoder(&wire.Request{Model: "m", Stream: true}, time.Now())
	e.Add(turn.Event{Item: new(turn.Message(turn.Reasoning, "hm"))})
	if id := e.response.Output[0].ID; id == "" || strings.Contains(id, "_") {
		t.Errorf("got %q", id)
	}
}
