package responses

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

var everyEchoed = with(`"instructions":"RULES","metadata":{"a":
	"b"},"temperature":0,"max_output_tokens":7,"store":false,"parallel_tool_calls":false,"prompt_cache_key":"k","reasoning":{"effort":"low"},
	"tools":[{"type":"web_search"},{"type":"function","name":"TOOL"}],"tool_choice":{"type":"function","name":"TOOL"},
	"text":{"format":{"type":"json_schema","name":"n","schema":{}}}`)

// respond encodes the reply to a body, which is gone by then.
func respond(t *testing.T, body string, produce func(*turn.Reply)) string {
	t.Helper()
	data := []byte(body)
	req, err := Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	reply, e := turn.NewReply(), Format{}.Encoder(req)
	clear(data)
	produce(reply)
	for _, ev := range reply.Take(nil) {
		e.Add(ev)
		e.Heartbeat()
	}
	return string(e.Take())
}

func TestAResponseRepeatsItsRequest(t *testing.T) {
	for body, want := range map[string]string{
		with(`"user":"u"`): `{"instructions":null,"tools":[],"tool_choice":"auto","metadata":{},"text":{"format":{"type":"text"}},` +
			`"reasoning":{"effort":null,"summary":null},"previous_response_id":null,"prompt_cache_key":null,"safety_identifier":null,` +
			`"max_output_tokens":null,"max_tool_calls":null,"temperature":1,"top_p":1,"parallel_tool_calls":true,"store":true,` +
			`"truncation":"disabled","service_tier":"default","background":false,"top_logprobs":0,"presence_penalty":0,"frequency_penalty":0}`,
		everyEchoed: `{"instructions":"RULES","tools":[{"type":"function","description":null,"parameters":null,"strict":null,"name":"TOOL"}],` +
			`"tool_choice":{"type":"function","name":"TOOL"},"metadata":{"a":"b"},"reasoning":{"effort":"low","summary":null},"prompt_cache_key":"k",` +
			`"text":{"format":{"type":"json_schema","name":"n","description":null,"schema":{},"strict":false}},` +
			`"max_output_tokens":7,"temperature":0,"parallel_tool_calls":false,"store":false}`,
		with(`"tool_choice":{"type":"allowed_tools","tools":[]}`):                      `{"tool_choice":{"type":"allowed_tools","mode":"auto","tools":[]}}`,
		with(`"instructions":"` + strings.Repeat("x", wire.MaxEcho) + `"`):             `{"instructions":null}`,
		with(`"instructions":"a","input":"` + strings.Repeat("x", wire.MaxEcho) + `"`): `{"instructions":"a"}`,
	} {
		var got, members map[string]jsontext.Value
		_ = json.Unmarshal([]byte(respond(t, body, fullReply)), &got)
		if err := json.Unmarshal([]byte(want), &members); err != nil {
			t.Fatal(err)
		}
		for name, value := range members {
			if string(got[name]) != string(value) {
				t.Errorf("%.80s: %s is %.200s, want %s", body, name, got[name], value)
			}
		}
	}
}

func TestOnlyTheFirstAndLastEventsRepeatWhatIsLong(t *testing.T) {
	var repeating []string
	for _, line := range events(t, respond(t, `{"stream":true,`+everyEchoed[1:], fullReply)) {
		if strings.Contains(line, "RULES") || strings.Contains(line, "TOOL") {
			repeating = append(repeating, strings.Fields(line)[0])
		}
	}
	if got := fmt.Sprint(repeating); got != "[created completed]" {
		t.Errorf("got %s", got)
	}
}

func TestAHeartbeatTakesNothingBack(t *testing.T) {
	e := Format{}.Encoder(&wire.Request{Stream: true})
	for _, step := range []struct {
		event turn.Event
		want  string
	}{
		{turn.Event{Kind: turn.Assistant, Delta: "a"}, `"delta":""`},
		{turn.Event{Item: new(turn.Message(turn.Assistant, "a"))}, `"text":"a"`},
	} {
		e.Add(step.event)
		e.Take()
		e.Heartbeat()
		if got := string(e.Take()); !strings.Contains(got, step.want) {
			t.Errorf("got %s", got)
		}
	}
}

func TestOurIDsCanBeReferredTo(t *testing.T) {
	var sent response
	if err := json.Unmarshal([]byte(respond(t, with(`"store":true`), fullReply)), &sent); err != nil {
		t.Fatal(err)
	}
	got := mustParse(t, with(fmt.Sprintf(`"input":[{"type":"item_reference","id":%q},{"id":%q}]`, sent.Output[0].ID, sent.Output[1].ID))).items
	if want := []turn.Item{{Kind: turn.Reasoning}, {Kind: turn.Assistant, Ref: turn.ItemID(sent.ID, 1)}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

// BenchmarkStep reads a request with 30 KB of tools and 30 KB of history, and streams a short reply.
func BenchmarkStep(b *testing.B) {
	tool := `{"type":"function","name":"f","description":"` + strings.Repeat("Does it. ", 100) + `","parameters":{"properties":` + repeated(`{"type":"string"}`, 33) + `}}`
	body := []byte(`{"model":"m","stream":true,"input":` + repeated(`{"role":"user","content":"`+strings.Repeat("word ", 200)+`"}`, 30) + `,"tools":` + repeated(tool, 20) + `}`)
	for _, terse := range []bool{true, false} {
		b.Run(fmt.Sprint("terse=", terse), func(b *testing.B) {
			format, size := NewFormat(), 0
			for b.Loop() {
				req, _ := format.Parse("c", body)
				req.Terse = terse
				e := format.Encoder(req)
				e.Add(turn.Event{Item: new(turn.Message(turn.Assistant, "ok"))})
				e.Add(turn.Event{End: new(turn.End)})
				size = len(e.Take())
			}
			b.ReportMetric(float64(size), "sent-B/op")
		})
	}
}
