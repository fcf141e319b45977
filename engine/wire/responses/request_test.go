package responses

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

// with gives a valid body in which members replace the usual ones.
func with(members string) string { return `{"model":"m","input":"hi",` + members + `}` }

func withItem(item string) string {
	return with(`"input":[{"role":"user","content":"hi"},` + item + `]`)
}

func repeated(value string, n int) string { return "[" + strings.Repeat(value+",", n-1) + value + "]" }

type decoded struct {
	*wire.Request
	items []turn.Item
	tools []turn.Tool
}

func parseAll(body string) (d decoded, err error) {
	if d.Request, err = Parse([]byte(body)); err != nil {
		return d, err
	}
	for i := range d.History {
		item, err := d.History[i].Get()
		if err != nil {
			return d, err
		}
		d.items = append(d.items, item)
	}
	d.tools, err = d.Tools.Get()
	return d, err
}

func mustParse(t *testing.T, body string) decoded {
	t.Helper()
	d, err := parseAll(body)
	if err != nil {
		t.Fatalf("%s: %v", body, err)
	}
	return d
}

var wrongFields = []struct{ body, names string }{
	{`["SECRET"]`, "the top level must be an object"},
	{`{"input":"SECRET"}`, "model is missing"},
	{with(`"model":["SECRET"]`), "model must be a string"},
	{with(`"stream":"SECRET"`), "stream must be true or false"},
	{with(`"generate":"SECRET"`), "generate must be true or false"},
	{with(`"instructions":{"SECRET":1}`), "instructions must be a string"},
	{with(`"parallel_tool_calls":"SECRET"`), "parallel_tool_calls must be true or false"},
	{with(`"reasoning":"SECRET"`), "reasoning must be an object"},
	{with(`"reasoning":{"effort":1}`), "reasoning.effort must be a string"},
	{with(`"text":{"format":"SECRET"}`), "text.format must be an object"},
	{with(`"text":{"format":{"type":"SECRET"}}`), "text.format.type must be"},
	{with(`"text":{"format":{"type":"json_schema","schema":"SECRET"}}`), "text.format.schema must be"},
	{with(`"input":[]`), "input is missing"},
	{with(`"input":7`), "input must be a string or a list"},
	{with(`"input":{"SECRET":1}`), "input must be a string or a list"},
	{withItem(`"SECRET"`), "input[1] must be an object"},
	{withItem(`{"type":["SECRET"]}`), "input[1].type must be a string"},
	{withItem(`{"type":7}`), "input[1].type must be a string"},
	{withItem(`{"content":"SECRET"}`), "input[1].role must be"},
	{withItem(`{"role":"user"}`), "input[1].content is missing"},
	{withItem(`{"role":"user","content":{"SECRET":1}}`), "input[1].content must be a string or a list"},
	{withItem(`{"role":"user","content":["SECRET"]}`), "input[1].content must be"},
	{withItem(`{"role":"user","content":[{"text":["SECRET"]}]}`), "input[1].content must be"},
	{withItem(`{"role":"user","content":[{"type":"input_text","SECRET":1}]}`), "input[1].content"},
	{withItem(`{"type":"function_call","arguments":"SECRET"}`), "input[1].call_id is missing"},
	{withItem(`{"type":"function_call","call_id":"c","arguments":{"SECRET":1}}`), "input[1].arguments must be a string"},
	{withItem(`{"type":"custom_tool_call","call_id":"c","input":["SECRET"]}`), "input[1].input must be a string"},
	{withItem(`{"type":"function_call_output","call_id":"c","output":7}`), "input[1].output must be"},
	{withItem(`{"type":"item_reference","id":"msg_SECRET"}`), "input[1] is an item_reference"},
	{withItem(`{"id":"fc_SECRET"}`), "input[1] is an item_reference"},
	{withItem(`{"type":"item_reference","id":["SECRET"]}`), "input[1].id must be a string"},
	{with(`"prompt_cache_key":["SECRET"]`), "prompt_cache_key must be a string"},
	{with(`"tools":[{"type":["SECRET"]}]`), "tools[0].type must be a string"},
	{with(`"tools":{"SECRET":1}`), "tools must be a list"},
	{with(`"tools":["SECRET"]`), "tools[0] must be an object"},
	{with(`"tools":[{"name":"SECRET"}]`), "tools[0].type is missing"},
	{with(`"tools":[{"type":"function"}]`), "tools[0].name is missing"},
	{with(`"tools":[{"type":"function","name":"a","parameters":"SECRET"}]`), "tools[0].parameters must be"},
	{with(`"tools":` + repeated(`{"type":"function","name":"SECRET"}`, 2)), "tools[1] has the name of an earlier tool"},
	{with(`"tools":[{"type":"namespace","name":"n","tools":[{"type":"function","name":7}]}]`), "tools[0].tools[0].name must be a string"},
	{with(`"tools":[{"type":"namespace","name":"n","tools":[{"type":"namespace","name":"SECRET"}]}]`), "tools[0].tools[0] is a namespace inside"},
	{with(`"tool_choice":"SECRET"`), "tool_choice must be"},
	{with(`"tool_choice":["SECRET"]`), "tool_choice must be"},
	{with(`"tool_choice":{"type":"SECRET"}`), "tool_choice must be"},
	{with(`"tool_choice":{"type":"function","name":["SECRET"]}`), "tool_choice.name must be a string"},
	{with(`"tool_choice":{"type":"allowed_tools","mode":"required","tools":[]}`), "tool_choice requires"},
}

func TestAWrongFieldIsNamedAndNeverQuoted(t *testing.T) {
	for _, c := range wrongFields {
		_, err := parseAll(c.body)
		f := turn.AsFailure(err, turn.ErrTemporary)
		if f.Code != turn.InvalidRequest || !strings.Contains(f.Error(), c.names) || strings.Contains(f.Error(), "SECRET") {
			t.Errorf("%s: %s: %s", c.body, f.Code, f.Error())
		}
	}
}

func TestBrokenJSONHasItsOwnCode(t *testing.T) {
	for _, body := range []string{
		``, `SECRET`, `{"model":"SECRET`, with(`"a":1`) + "SECRET", `{"input":[{"SECRET":}]}`, `{"input":[1,`,
		`{"tool_choice":{"SECRET"}}`, `{"tools":[SECRET]}`, withItem(strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000)),
	} {
		_, err := Parse([]byte(body))
		if f := turn.AsFailure(err, turn.ErrTemporary); f.Code != turn.InvalidJSON || strings.Contains(f.Error(), "SECRET") {
			t.Errorf("%.60s: %s: %s", body, f.Code, f.Error())
		}
	}
}

func namespaces(count int, tools string) string {
	return with(`"tools":` + repeated(`{"type":"namespace","name":"n","tools":`+tools+`}`, count))
}

func TestLimits(t *testing.T) {
	long := strings.Repeat("x", maxNamespaceHelp+1)

	for want, body := range map[string]string{
		"100000 input items":           with(`"input":` + repeated("0", wire.MaxItems+1)),
		"more than 4096 tools":         with(`"tools":` + repeated("{}", wire.MaxTools+1)),
		"4096 tools, so":               namespaces(3, repeated(`{"type":"web_search"}`, wire.MaxTools)),
		"turn some of them off":        with(`"tool_choice":{"tools":` + repeated("{}", wire.MaxTools+1) + `}`),
		"string of at most 1 KiB":      with(`"safety_identifier":"` + long + `"`),
		"tools are over the limit":     with(`"tools":[{"description":"` + strings.Repeat(long, 256) + `"}]`),
		"parameters is over the limit": with(`"tools":[{"type":"function","name":"f","parameters":{"title":"` + strings.Repeat(long, 16) + `"}}]`),
		"model is longer":              with(`"model":"` + long + `"`),
		"tools[0].name is longer":      with(`"tools":[{"type":"function","name":"` + long + `"}]`),
		"description is longer":        with(`"tools":[{"type":"namespace","name":"n","description":"` + long + `"}]`),
	} {
		if _, err := parseAll(body); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestHostileBodiesTakeMemoryInProportion(t *testing.T) {
	const levels = 4000
	for name, body := range map[string]string{
		"tiny parts":        withItem(`{"role":"user","content":` + repeated(`{"text":""}`, 50_000) + `}`),
		"tiny tools":        namespaces(32, repeated(`{"type":"a"}`, wire.MaxTools)),
		"tiny choices":      with(`"tool_choice":{"type":"allowed_tools","tools":` + repeated("{}", 200_000) + `}`),
		"nested namespaces": with(`"tools":` + strings.Repeat(`[{"type":"namespace","name":"n","tools":`, levels) + "[]" + strings.Repeat("}]", levels)),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _ = parseAll(body)
		runtime.ReadMemStats(&after)
		if used := int(after.TotalAlloc - before.TotalAlloc); used > 25*len(body)+4<<20 {
			t.Errorf("%s: %d bytes allocated for a body of %d", name, used, len(body))
		}
	}
}

func TestItemsAndToolsAreDecodedOnlyWhenTouched(t *testing.T) {
	const item = `{"role":"user","content":"hi"}`
	req, err := Parse([]byte(with(`"tools":7,"input":[ ` + item + ` ,{"role":7},` + item + `]`)))
	if err != nil {
		t.Fatal(err)
	}
	h := req.History
	if last, err := h[2].Get(); err != nil || last.Text() != "hi" || h[0].Sum() != h[2].Sum() || h[0].Sum() == h[1].Sum() {
		t.Errorf("got %+v, %v", last, err)
	}
}

func TestWhatIsDecodedOutlivesTheBody(t *testing.T) {
	body := []byte(with(`"input":[{"role":"user","content":"hi"}],"tools":[{"type":"function","name":"a","parameters":{ }}]`))
	req, _ := Parse(body)
	item, _ := req.History[0].Get()
	tools, _ := req.Tools.Get()
	clear(body)
	if got := req.Model + item.Text() + tools[0].Name + tools[0].Parameters; got != "mhia{}" {
		t.Errorf("got %q", got)
	}
}

var itemForms = map[string]turn.Item{
	`{"role":"system","content":"a"}`: turn.Message(turn.Developer, "a"),
	`{"type":"message","id":"x","role":"assistant","content":[{"type":"refusal","refusal":"a"}]}`: turn.Message(turn.Assistant, "a"),
	`{"type":"reasoning","summary":[{"type":"summary_text","text":"a"}],"content":null}`:          turn.Message(turn.Reasoning, "a"),
	`{"role":"user","content":"cut \ud83d"}`:                                                      turn.Message(turn.User, "cut \ufffd"),
	`{"type":"function_call","call_id":"c","namespace":"n","name":"f","arguments":"{ }"}`: {
		Kind: turn.Call, CallID: "c", Tool: turn.ToolName{Namespace: "n", Name: "f"}, Arguments: "{ }",
	},
	`{"type":"custom_tool_call","call_id":"c","name":"f","input":"p"}`: {
		Kind: turn.Call, CallID: "c", Tool: turn.ToolName{Name: "f"}, Arguments: "p", Freeform: true,
	},
	`{"type":"function_call_output","call_id":"c","output":[{"type":"input_image","image_url":"data:image/png;base64,AA"},{"type":"input_file"}]}`: {
		Kind: turn.Output, CallID: "c",
		Parts: []turn.Part{{Attachment: &turn.Attachment{MIME: "image/png", Base64: "AA"}}, {Attachment: &turn.Attachment{}}},
	},
	`{"type":"web_search_call","action":{}}`: {Kind: turn.Reasoning},
	`{"type":"file_search_call"}`:            {Kind: turn.Foreign},
}

func TestEachFormOfItem(t *testing.T) {
	for raw, want := range itemForms {
		if got := mustParse(t, withItem(raw)).items[1]; !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %+v", raw, got)
		}
	}
}

var everyTool = with(`"tools":[{"type":"web_search"},{"type":"function","name":"f","parameters":{"title": "\ud83d", "maximum":12345678901234567890}},
	{"type":"custom","name":"p","format":{"type":"grammar","definition":"g"}},
	{"type":"namespace","name":"n","description":"h","tools":[{"type":"function","name":"f","parameters":null}]}]`)

func TestNamespacesAreFlattenedAndHostedToolsLeftOut(t *testing.T) {
	want := []turn.Tool{
		{Name: "f", Parameters: "{\"title\":\"\ufffd\",\"maximum\":12345678901234567890}"},
		{Name: "p", Freeform: true, Grammar: "g"},
		{Namespace: "n", Name: "f", NamespaceHelp: "h"},
	}
	if got := mustParse(t, everyTool).tools; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestEachFormOfToolChoice(t *testing.T) {
	f := []turn.ToolName{{Name: "f"}}
	for raw, want := range map[string]turn.Choice{
		`null`: {}, `"auto"`: {}, `"none"`: {None: true}, `"required"`: {Required: true},
		`"auto","parallel_tool_calls":false`: {Single: true},
		`{"type":"function","name":"f"}`:     {Required: true, Only: f},
		`{"type":"allowed_tools","mode":"auto","tools":[{"type":"web_search"},{"type":"custom","name":"f"}]}`: {Only: f},
		`{"type":"allowed_tools","mode":"auto","tools":[]}`:                                                   {None: true},
	} {
		if got := mustParse(t, with(`"tool_choice":`+raw)).Choice; !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %+v", raw, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(everyTool)
	f.Add(everyEchoed)
	for _, c := range wrongFields {
		f.Add(c.body)
	}
	for item := range itemForms {
		f.Add(withItem(item))
	}
	f.Fuzz(func(t *testing.T, body string) {
		d, err := parseAll(body)
		if err != nil {
			failure, ok := errors.AsType[*turn.Failure](err)
			if !ok || strings.Contains(failure.Error(), "SECRET") || len(failure.Error()) > 300 {
				t.Fatalf("unfit to show: %v", err)
			}
			return
		}
		if !jsontext.Value(body).IsValid(wire.Lenient) {
			t.Fatal("broken JSON was accepted")
		}
		if echo := d.Repeat(true); !echo.IsValid(jsontext.AllowDuplicateNames(true)) {
			t.Fatalf("the echo is %s", echo)
		}
		if text := fmt.Sprint(d.Model, d.Instructions, d.Schema, d.items, d.tools); !utf8.ValidString(text) {
			t.Fatalf("invalid UTF-8 got through: %q", text)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	body := []byte(with(`"input":` + repeated(`{"role":"user","content":"`+strings.Repeat(`some output\n`, 110)+`"}`, 700)))
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		if _, err := Parse(body); err != nil {
			b.Fatal(err)
		}
	}
}
