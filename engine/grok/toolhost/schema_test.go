package toolhost

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func entryOf(description, parameters string) Entry {
	return Entry{Alias: "t", Description: description, Parameters: parameters}
}

const explained = `{"type":"object","required":["b"],"additionalProperties":false,"properties":{
	"b":{"type":"integer","description":"Bee.","minimum":1},
	"a":{"type":"array","description":"Ay.","items":{"type":"string"}},
	"c":{"type":"string","description":"Sea.","enum":["x","y"]},
	"d":{"type":"object","description":"Dee.","properties":{"e":{"type":"string"}}}}}`

func TestAnInputIsDescribedWithNothingLost(t *testing.T) {
	const want = `- b integer{"minimum":1}: Bee.
- a? string[]: Ay.
- c? "x"|"y": Sea.
- d? {"type":"object","description":"Dee.","properties":{"e":{"type":"string"}}}
`
	if got := entryOf("", explained).Input(); got != want {
		t.Errorf("got\n%s", got)
	}
	for _, schema := range []string{
		`{"type":"object","properties":{"a":{"type":"string"}}}`,
		`{"type":"object","properties":{"a":{"type":["string","null"],"description":"Ay."}}}`,
		`{"type":"object","properties":{"a":{"$ref":"#/$defs/a","description":"Ay."}},"$defs":{"a":{}}}`,
		`{"oneOf":[{"type":"object"}]}`, `{"type":"object","properties":7}`,
	} {
		if got := entryOf("", schema).Input(); got != "Input: "+schema+"\n" {
			t.Errorf("%s became %s", schema, got)
		}
	}
}

func TestOnlyAPlainMistakeIsAFault(t *testing.T) {
	for input, want := range map[string]string{
		`{"b":1.0,"a":null,"c":"x","d":{"any":1}}`: "", `{}`: "b is missing", `7`: "b is missing", `{"b":1,"z":1}`: "there is no z",
		`{"b":"1"}`: "b has a value that it cannot take", `{"b":1,"c":"z"}`: "c has a value that it cannot take",
	} {
		if got := entryOf("", explained).Fault([]byte(input)); got != want {
			t.Errorf("%s: got %q, want %q", input, got, want)
		}
	}
}

func TestABriefKeepsTheRulesThatGuardSpending(t *testing.T) {
	const text = "Start a helper for a task that is well scoped, and return its id together with its name.\n\nIt is fast. " +
		"Do not repeat its work.\n- Never start one unless the user asks for it.\nOnly pick a model when one is explicitly requested"
	const want = "gateway__t(b,a?,c?,d?) Start a helper for a task that is well scoped. " +
		"Never start one unless the user asks for it. Only pick a model when one is explicitly requested."
	if got := entryOf(text, explained).Brief(); got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzDescriptions(f *testing.F) {
	f.Add(strings.Repeat("Long é text. ", 300), explained, `{"b":1}`)
	f.Add(strings.Repeat("長", 900), `{}`, `[]`)
	f.Fuzz(func(t *testing.T, description, parameters, input string) {
		schema := jsontext.Value(parameters)
		if schema.Compact() != nil || schema.Kind() != '{' || !utf8.ValidString(description) {
			return
		}
		e := entryOf(description, string(schema))
		e.Fault([]byte(input))
		listed := e.listed()
		if !utf8.ValidString(e.Brief()+e.Whole()) || !listed.InputSchema.IsValid(jsontext.AllowDuplicateNames(true)) {
			t.Fatalf("%s, %s", e.Brief(), listed.InputSchema)
		}
		var rest struct {
			Text string `json:"$comment"`
		}
		if head, cut := strings.CutSuffix(listed.Description, continued); cut && listed.Description != e.Help() {
			if _ = json.Unmarshal(listed.InputSchema, &rest); head+rest.Text != e.Help() {
				t.Fatal("search_tool would not give the whole text")
			}
		}
	})
}
