package responses

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// outcome is all that can be read from the result of a parse.
func outcome(req *Request, err error) string {
	if err != nil {
		return err.Error()
	}
	tools, err := req.Tools.Get()
	words := fmt.Sprintln(req.Model, req.Stream, req.Effort, req.Tools.Sum(), tools, err)
	for i := range req.History {
		it, err := req.History[i].Get()
		words += fmt.Sprintln(req.History[i].Sum(), it.Kind, it.Text(), err)
	}
	return words
}

// FuzzParserMemory sends a body, then one that starts like it, then the first again.
func FuzzParserMemory(f *testing.F) {
	const (
		item  = `{"role":"user","content":"a"}`
		tools = `"tools":[{"type":"function","name":"f"}]`
		start = `{"model":"m","input":[` + item + `, ` + item
	)
	for _, rest := range []string{
		`]}`, `,` + item + `],` + tools + `}`, `,7]}`, `,]}`, `],"input":"text"}`, `],"input":[` + item + `]}`, ``,
	} {
		f.Add(start, `],"stream":true}`, rest)
		f.Add(`{`+tools+`,`+start[1:], `]}`, rest)
	}
	f.Add(`{"model":"m","input":[12`, `]}`, `3]}`)
	f.Add(`{"model":"m","input":[{"role":"user","content":"`, `a"}]}`, `b"}]}`)
	f.Fuzz(func(t *testing.T, shared, first, second string) {
		var parser Parser
		for _, rest := range []string{first, second, first} {
			body := shared + rest
			if got, want := outcome(parser.Parse(nil, []byte(body))), outcome(Parse(nil, []byte(body))); got != want {
				t.Fatalf("%s gave\n%s, want\n%s", body, got, want)
			}
		}
	})
}

func TestAParserRemembersABoundedNumberOfConversations(t *testing.T) {
	var parser Parser
	for n := range 3 * maxOutlines {
		if _, err := parser.Parse(http.Header{"Thread-Id": {fmt.Sprint(n)}}, []byte(`{"model":"m","input":[{}]}`)); err != nil {
			t.Fatal(err)
		}
		if size := len(parser.outlines); size == 0 || size > maxOutlines {
			t.Fatalf("it remembers %d", size)
		}
	}
}

func TestTheLimitOnItemsCountsThoseThatAreRemembered(t *testing.T) {
	var parser Parser
	start := `{"model":"m","input":[{}` + strings.Repeat(",{}", MaxItems-1)
	if _, err := parser.Parse(nil, []byte(start+"]}")); err != nil {
		t.Fatal(err)
	}
	if _, err := parser.Parse(nil, []byte(start+",{}]}")); err == nil {
		t.Error("one more was accepted")
	}
}
