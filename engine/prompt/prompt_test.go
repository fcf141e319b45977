package prompt

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gateway/engine/grok/toolhost"
	"gateway/engine/turn"
)

var (
	exec   = turn.Tool{Name: "exec", Description: "Runs.", Parameters: `{"type":"object"}`}
	inline = turn.Part{Attachment: &turn.Attachment{MIME: "image/png", Base64: "AAAA"}}
)

func TestTheSystemPromptListsToolsAndEndsWithTheInstructionsUnchanged(t *testing.T) {
	const instructions = "Count with ${#a[@]}.\n"
	goal := func(name string) turn.Tool {
		return turn.Tool{Namespace: "goals", Name: name, NamespaceHelp: "Tracks goals."}
	}
	patch := turn.Tool{Name: "apply_patch", Freeform: true, Grammar: "start: patch"}
	got := System(instructions, toolhost.NewCatalog([]turn.Tool{exec, goal("get"), goal("set"), patch}))
	for _, want := range []string{"## gateway__exec\nRuns.\nInput: {\"type\":\"object\"}", "Tracks goals.", "start: patch", `"required":["input"]`} {
		if strings.Count(got, want) != 1 {
			t.Errorf("want %q once in:\n%s", want, got)
		}
	}
	if !strings.HasSuffix(got, instructions) {
		t.Errorf("got:\n%s", got)
	}
	if got := System(instructions, toolhost.NewCatalog(nil)); got != withoutTools+"\n"+instructions {
		t.Errorf("with no tools:\n%s", got)
	}
}

func TestToolsPastTheBudgetAreListedByName(t *testing.T) {
	tools := make([]turn.Tool, 2000)
	for i := range tools {
		tools[i] = turn.Tool{Name: fmt.Sprint("t", i), Description: strings.Repeat("d", 500)}
	}
	described, named, _ := strings.Cut(NewTools(toolhost.NewCatalog(tools).Entries), "# Get the schema")
	full, brief := strings.Count(described, toolhost.Prefix), strings.Count(named, toolhost.Prefix)
	if len(described) > wholeBudget+briefBudget+400 || full < 100 || full+brief != len(tools) {
		t.Errorf("%d tools in %d bytes, and %d by name", full, len(described), brief)
	}
}

func TestOnlyTheUsersWordsStandBare(t *testing.T) {
	got := Message([]turn.Item{
		Note("rule"), turn.Message(turn.Reasoning, "private"), turn.Message(turn.Assistant, "said"),
		{Kind: turn.User, Parts: []turn.Part{{Text: "look"}, inline, {Text: "here"}}},
	})
	want := []turn.Part{{Text: "<developer>\nrule\n</developer>\n\n<earlier_reply>\nsaid\n</earlier_reply>\n\nlook\nhere"}, inline}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAToolChoiceIsStatedOnlyWhenItLimitsSomething(t *testing.T) {
	catalog := toolhost.NewCatalog([]turn.Tool{exec})
	for want, choice := range map[string]turn.Choice{
		"without calling":            {None: true},
		"must be a tool call":        {Required: true},
		"no tool but gateway__exec.": {Only: []turn.ToolName{exec.ToolName}},
		"one call at a time":         {Single: true},
	} {
		if notes := Choice(&turn.Request{Choice: choice}, catalog); len(notes) != 1 || !strings.Contains(notes[0].Text(), want) {
			t.Errorf("%+v gave %+v", choice, notes)
		}
	}
	if notes := slices.Concat(Choice(new(turn.Request), catalog), Choice(&turn.Request{Choice: turn.Choice{None: true}}, toolhost.NewCatalog(nil))); len(notes) > 0 {
		t.Errorf("got %+v", notes)
	}
}

func TestAdmit(t *testing.T) {
	link := turn.Part{Attachment: &turn.Attachment{}}
	text := turn.Part{Text: "hi"}
	for name, c := range map[string]struct {
		kind   turn.Kind
		part   turn.Part
		images bool
		choice turn.Choice
		want   turn.Part
		code   turn.Code
	}{
		"image to a text model":    {kind: turn.User, part: inline, code: turn.ImageUnsupported},
		"image to an image model":  {kind: turn.User, part: inline, images: true, want: inline},
		"link to an image model":   {kind: turn.User, part: link, images: true, code: turn.ImageUnsupported},
		"image in a result":        {kind: turn.Output, part: inline, want: turn.Part{Text: NoImage}},
		"too much text":            {kind: turn.Output, part: turn.Part{Text: strings.Repeat("x", MaxNewBytes+1)}, code: turn.TooLarge},
		"choice of a listed tool":  {kind: turn.User, part: text, choice: turn.Choice{Only: []turn.ToolName{exec.ToolName}}, want: text},
		"choice of a missing tool": {kind: turn.User, part: text, choice: turn.Choice{Only: []turn.ToolName{{Name: "x"}}}, code: turn.InvalidRequest},
	} {
		items := []turn.Item{{Kind: c.kind, Parts: []turn.Part{c.part}}}
		got, err := Prepare(items, &turn.Request{Choice: c.choice, Tools: turn.Known([]turn.Tool{exec})}, turn.Model{Images: c.images}, false)
		switch {
		case items[0].Parts[0] != c.part:
			t.Errorf("%s: the caller's item changed", name)
		case err != nil && turn.AsFailure(err, turn.ErrTemporary).Code != c.code, err == nil && got[0].Parts[0] != c.want:
			t.Errorf("%s: error %v", name, err)
		}
	}
}

func TestAFileInAnEarlierMessageIsRefusedOnlyInAScriptsFirstRequest(t *testing.T) {
	items := []turn.Item{{Kind: turn.User, Parts: []turn.Part{{Attachment: &turn.Attachment{}}}}, turn.Message(turn.User, "a"), turn.Message(turn.User, "b")}
	later := slices.Insert(slices.Clone(items), 0, turn.Message(turn.Assistant, "hello"))
	for name, c := range map[string]struct {
		req     turn.Request
		refused bool
	}{
		"a script's first":     {turn.Request{Nameless: "n", History: turn.HistoryOf(items...)}, true},
		"a script's second":    {turn.Request{Nameless: "n", History: turn.HistoryOf(later...)}, false},
		"a named chat's first": {turn.Request{History: turn.HistoryOf(items...)}, false},
	} {
		got, err := Prepare(items, &c.req, turn.Model{Images: true}, true)
		if (err != nil) != c.refused || err == nil && got[0].Text() != NoImage {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
}

func TestInstructionsHaveTheLimitOfAMessage(t *testing.T) {
	half := strings.Repeat("x", MaxNewBytes/2+1)
	req := &turn.Request{Bytes: 2 * len(half), Instructions: half, History: turn.HistoryOf(turn.Message(turn.Developer, half))}
	if _, err := Prepare(nil, req, turn.Model{}, true); turn.AsFailure(err, turn.ErrTemporary).Code != turn.TooLarge {
		t.Errorf("got %v", err)
	}
}
