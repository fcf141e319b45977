package responses

import (
	"fmt"
	"strings"
	"testing"

	"gateway/engine/wire"
)

// outcome is all that can be read from the result of a parse.
func outcome(req *wire.Request, err error) string {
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
		parser := NewFormat()
		for _, rest := range []string{first, second, first} {
			body := shared + rest
			if got, want := outcome(parser.Parse("", []byte(body))), outcome(Parse([]byte(body))); got != want {
				t.Fatalf("%s gave\n%s, want\n%s", body, got, want)
			}
		}
	})
}

func TestTheLimitOnItemsCountsThoseThatAreRemembered(t *testing.T) {
	parser := NewFormat()
	start := `{"model":"m","input":[{}` + strings.Repeat(",{}", 20_000-1)
	if _, err := parser.Parse("", []byte(start+"]}")); err != nil {
		t.Fatal(err)
	}
	if _, err := parser.Parse("", []byte(start+strings.Repeat(",{}", wire.MaxItems-20_000+1)+"]}")); err == nil {
		t.Error("one too many was accepted")
	}
}

// Parse reads a body with no memory of any other.
func Parse(body []byte) (*wire.Request, error) { return NewFormat().Parse("", body) }
