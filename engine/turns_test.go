package engine_test

import (
	"encoding/json/jsontext"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

func TestAToolLoopCostsOneSeedAndOneModelCallForEachStep(t *testing.T) {
	onBoth(t, setup{}, func(_ *testing.T, w *world) {
		w.backend.Next(scripted.Thought("hm"), text("looking"), echo)
		w.backend.Next(text("all "), text("done"), scripted.Bill(scripted.Usage{Input: 1500, Cached: 1000, Output: 70}))
		chat := w.chat()
		first := w.say(chat, user("FIRST"))
		w.equal("the first reply", []string{first.Items[0].Type, first.Text(), first.Calls()[0].Name}, "[reasoning looking echo]")

		second := w.say(chat, result(first.Calls()[0], "RESULT"), groktest.Message("developer", "RIDER"))
		w.equal("the answer", second.Text(), "all done")
		w.equal("the usage, which is the size of the context", second.Usage, "{1500 1570}")
		w.say(chat, groktest.Message("developer", "AHEAD"), user("SECOND"))

		w.heard("Be brief.", "FIRST", "RESULT", "RIDER", "AHEAD", "SECOND")
		w.modelCalls(3)
		w.cached()
	})
}

func TestParallelCallsComeAsOneBatchAndGetTheirOwnResults(t *testing.T) {
	onBoth(t, setup{}, func(_ *testing.T, w *world) {
		var calls []scripted.Step
		for n := range 40 {
			calls = append(calls, scripted.Use("echo", fmt.Sprintf(`{"n":%d}`, n/2)))
		}
		w.backend.Next(calls...)
		chat := w.chat()
		var results []groktest.Item
		for _, call := range w.say(chat, user("go")).Calls() {
			results = append(results, result(call, call.Arguments))
		}
		w.equal("the size of the batch", len(results), 40)
		w.say(chat, results...)

		asked := map[string]string{}
		for _, e := range w.backend.Last().Input {
			if e.Arguments != "" {
				asked[e.CallID] = e.Arguments
			} else if e.Output != "" && !strings.Contains(asked[e.CallID], string(e.Output)) {
				w.Fatalf("the call %s got the result %s", asked[e.CallID], e.Output)
			}
		}
		w.modelCalls(2)
	})
}

func TestEveryKindOfToolIsCallable(t *testing.T) {
	long := strings.Repeat("x", 80)
	tools := []string{
		`{"type":"namespace","name":"mcp__a","tools":[{"type":"function","name":"b","description":"KIND0"}]}`,
		`{"type":"function","name":"get.thing","description":"KIND1","parameters":{"oneOf":[{"type":"object"}]}}`,
		`{"type":"function","name":"get thing","description":"KIND2","parameters":{"$ref":"#/$defs/a","$defs":{"a":{}}}}`,
		`{"type":"function","name":"_hidden","description":"KIND3"}`,
		`{"type":"function","name":"` + long + `","description":"KIND4"}`,
		`{"type":"custom","name":"apply_patch","description":"KIND5"}`,
		`{"type":"web_search"}`,
	}
	onBoth(t, setup{}, func(_ *testing.T, w *world) {
		w.backend.NextFunc(func(r *scripted.Request) (calls []scripted.Step) {
			for kind := range 6 {
				listing, _, _ := strings.Cut(r.Text(), fmt.Sprintf("\nKIND%d", kind))
				alias := listing[strings.LastIndex(listing, "gateway__")+len("gateway__"):]
				calls = append(calls, scripted.Use(alias, `{"input":"*** Begin Patch ***\n*** End Patch ***","id":7.0}`))
			}
			return calls
		})
		chat := w.chat()
		chat.Tools = nil
		for _, tool := range tools {
			chat.Tools = append(chat.Tools, jsontext.Value(tool))
		}
		var names []string
		var results []groktest.Item
		calls := w.say(chat, user("go")).Calls()
		for _, call := range calls {
			names, results = append(names, call.Namespace+"/"+call.Name), append(results, result(call, "ran"))
		}
		w.equal("the calls", names, []string{"mcp__a/b", "/get.thing", "/get thing", "/_hidden", "/" + long, "/apply_patch"})
		w.equal("a whole number is fixed", strings.HasSuffix(calls[0].Arguments, `"id":7}`), true)
		w.equal("the patch", calls[5].Input, "*** Begin Patch\n*** End Patch")
		w.say(chat, results...)
		w.equal("the results that arrived", strings.Count(w.backend.Last().Text(), "\nran"), 6)
	})
}

func TestTwoThousandToolsStayWithinThePromptBudget(t *testing.T) {
	onBoth(t, setup{}, func(_ *testing.T, w *world) {
		chat := w.chat()
		for n := range 2000 {
			chat.Tools = append(chat.Tools, groktest.Function(fmt.Sprint("tool", n)))
		}
		w.backend.Next(scripted.Use("tool1999", `{}`))
		w.equal("the call", w.say(chat, user("go")).Calls()[0].Name, "tool1999")
		w.equal("the request is small", w.backend.Last().Size < 120_000, true)
	})
}

func TestTextReachesTheModelAsItWasWritten(t *testing.T) {
	for _, mode := range []string{"live", "oneshot"} {
		t.Run(mode, func(t *testing.T) {
			w := onReal(t, setup{sessions: fmt.Sprintf(`"mode": %q`, mode)})
			secret := filepath.Join(w.root, "secret.txt")
			w.must(os.WriteFile(secret, []byte("PLANTED"), 0o600))
			rules := "Use ${#a[@]}, ${% x %} and ${{ secrets.X }}.\n---\n" + strings.Repeat("規則 ", 20_000) + "END"
			long := "from @types/node\n@@ -1,2 +1,2 @@\n" + strings.Repeat("a line\n", 50_000) + "END"
			picture := "image/png;base64," + strings.Repeat("QUJD", 500)
			chat := w.chat()
			chat.History[0] = groktest.Message("developer", rules)
			w.say(chat, user("/always-approve"), user("see @"+secret+" and data:"+picture), user(long))
			w.heard(rules, "/always-approve", secret, picture, long)
			w.neverHeard("PLANTED", scripted.Picture)
			w.modelCalls(1)
		})
	}
}

func TestTheModelHasOnlyTheTwoHelperTools(t *testing.T) {
	w := onReal(t, setup{})
	chat := w.chat()
	w.say(chat, user("hi"))
	w.say(w.chat().With(func(c *groktest.Chat) { c.Thread = "" }), user("hi"))
	for _, request := range w.backend.Requests() {
		w.equal("the tools", request.Tools, "[{function search_tool} {function use_tool}]")
		t.Logf("the request has %d bytes", request.Size)
		if request.Size > 5600 {
			t.Errorf("the fixed cost is %d bytes", request.Size)
		}
	}
	w.modelCalls(2)
}

func TestTheCLIMakesNoModelCallOfItsOwnNearAFullContext(t *testing.T) {
	w := onReal(t, setup{})
	w.backend.Otherwise(func(*scripted.Request) []scripted.Step {
		return steps(text("ok"), scripted.Bill(scripted.Usage{Input: 300_000}))
	})
	w.backend.Next(echo, scripted.Bill(scripted.Usage{Input: 255_000}))
	chat, bulk := w.chat(), strings.Repeat("bulk ", 20_000)
	w.say(chat, result(w.say(chat, user("go")).Calls()[0], bulk))
	for range 13 {
		w.say(chat, user("more"))
	}
	w.heard(bulk)
	w.modelCalls(15)
	w.cached()
}

func TestAnOutputSchemaHoldsForItsTurnOnly(t *testing.T) {
	onBoth(t, setup{}, func(_ *testing.T, w *world) {
		chat := w.chat()
		chat.Extra = []byte(`{"text":{"format":{"type":"json_schema","schema":{"type":"object"}}}}`)
		w.backend.Next(echo)
		w.backend.Next(text("{}"))
		w.say(chat, result(w.say(chat, user("go")).Calls()[0], "x"))
		w.equal("the schema", string(w.backend.Last().Output.Format.Schema), `{"type":"object"}`)
		chat.Extra = nil
		w.say(chat, user("and now"))
		w.equal("the schema", string(w.backend.Last().Output.Format.Schema), "")
	})
}

func TestToolChoiceIsEnforced(t *testing.T) {
	other := scripted.Use("other", `{}`)
	for name, test := range map[string]struct {
		extra   string
		replies [][]scripted.Step
		want    string
	}{
		"none":   {`{"tool_choice":"none"}`, [][]scripted.Step{{echo}}, "[]"},
		"named":  {`{"tool_choice":{"type":"function","name":"other"}}`, [][]scripted.Step{{other, echo}, {other}}, "[other]"},
		"single": {`{"parallel_tool_calls":false}`, [][]scripted.Step{{echo, other}}, "[echo]"},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, setup{}, func(_ *testing.T, w *world) {
				for _, reply := range test.replies {
					w.backend.Next(reply...)
				}
				chat := w.chat()
				chat.Tools, chat.Extra = append(chat.Tools, groktest.Function("other")), []byte(test.extra)
				names, tail := []string{}, []groktest.Item{user("next")}
				for _, call := range w.say(chat, user("go")).Calls() {
					names, tail = append(names, call.Name), []groktest.Item{result(call, "x")}
				}
				w.equal("the calls", names, test.want)
				chat.Extra = nil
				w.say(chat, tail...)
			})
		})
	}
}

var picture = groktest.Part{Type: "input_image", ImageURL: groktest.PictureURL()}

func TestImagesAreTextOnlyByDefault(t *testing.T) {
	w := onFake(t, setup{})
	chat := w.chat()
	w.fails(400, "image_unsupported", chat, groktest.Item{Type: "message", Role: "user", Content: []groktest.Part{picture}})
	w.equal("the CLIs started", len(groktest.Starts(w.home)), 0)

	w.backend.Next(echo)
	output := result(w.say(chat, user("look")).Calls()[0], "")
	output.Output = []groktest.Part{picture}
	w.say(chat, output)
	w.heard("left out here")
	w.neverHeard(scripted.Picture)
}

func TestImagesPassForAModelThatListsThem(t *testing.T) {
	for _, mode := range []string{"live", "resumable", "oneshot"} {
		t.Run(mode, func(t *testing.T) {
			s := setup{sessions: fmt.Sprintf(`"mode": %q`, mode), provider: `"modelMetadata": {"grok/grok-4.7": {"inputModalities": ["text", "image"]}},`}
			onBoth(t, s, func(_ *testing.T, w *world) {
				chat, message := w.chat(), user("look")
				message.Content = append(message.Content, picture)
				w.backend.Next(echo)
				output, want := result(w.say(chat, message).Calls()[0], "shot"), 1
				output.Output = append(output.Output, picture)
				if mode != "oneshot" {
					w.say(chat, output)
					want = 2
				}
				w.equal("the images seen", strings.Count(w.backend.Last().Text(), scripted.Picture), want)
			})
		})
	}
}

func TestATitleCostsNoSlotAndNoModelCall(t *testing.T) {
	w := onFake(t, setup{})
	for prompt, want := range map[string]string{
		"Name it.\n\nUser prompt:\nFix the \"flaky\"\n login test that fails on every third run": `{"title":"Fix the \"flaky\" login test that"}`,
		"User prompt:\n" + strings.Repeat("字", 50):                                               `{"title":"` + strings.Repeat("字", 36) + `"}`,
		"User prompt:\n{\"user\":\"Fix it\"}":                                                    `{"title":"Fix it"}`,
		"User prompt:\n ":                                                                        `{"title":"New chat"}`,
	} {
		chat := w.chat()
		chat.Metadata = `{"request_kind":"turn","thread_source":"thread_title"}`
		w.equal("the title", w.say(chat, user(prompt)).Text(), want)
	}
	w.modelCalls(0)
	w.equal("the CLIs started", len(groktest.Starts(w.home)), 0)
}

func TestModelsAndEffortsAreNeverSubstituted(t *testing.T) {
	s := setup{provider: `"models": {"grok/grok-4.7": "grok-4.7", "grok/gone": "grok-retired", "quick": "grok-4.7-fast"},`}
	onBoth(t, s, func(_ *testing.T, w *world) {
		chat := w.chat()
		for _, model := range []string{"grok/gone", "gpt-6-luna"} {
			w.fails(400, "unknown_model", chat.With(func(c *groktest.Chat) { c.Model = model }), user("hi"))
		}
		w.fails(400, "unknown_effort", chat.With(func(c *groktest.Chat) { c.Effort = "xhigh" }), user("hi"))
		w.modelCalls(0)
		chat.Model, chat.Effort = "quick", "low"
		w.say(chat, user("hi"))
		w.equal("the model and effort", []string{w.backend.Last().Model, w.backend.Last().Reasoning.Effort}, "[grok-4.7-fast low]")
	})
}

func TestACLIThatReportsAnotherModelOrEffortIsNeverPrompted(t *testing.T) {
	w := onFake(t, setup{habits: groktest.Habits{Plain: true}}) // which lists no models beforehand
	chat := w.chat()
	w.fails(400, "unknown_model", chat.With(func(c *groktest.Chat) { c.Model = "grok/retired" }), user("hi"))
	w.fails(400, "unknown_effort", chat.With(func(c *groktest.Chat) { c.Effort = "xhigh" }), user("hi"))
	w.fails(400, "unknown_model", chat.With(func(c *groktest.Chat) { c.Model = "grok/--always-approve" }), user("hi"))
	w.modelCalls(0)
	w.say(chat, user("hi"))
}

func TestPollingThatMakesProgressIsCarriedOnThreeTimes(t *testing.T) {
	onBoth(t, setup{}, func(_ *testing.T, w *world) {
		w.backend.Otherwise(func(*scripted.Request) []scripted.Step { return steps(echo) })
		chat, polls := w.chat(), 0
		reply := w.say(chat, user("go"))
		for ; len(reply.Calls()) > 0; polls++ {
			reply = w.say(chat, result(reply.Calls()[0], fmt.Sprint(polls, "% built")))
		}
		w.equal("the polls", polls, 4*12)
		w.equal("the user is told", strings.Contains(reply.Text(), "same call twelve times"), true)

		polls = 0
		for reply = w.say(chat, user("again")); len(reply.Calls()) > 0; polls++ {
			reply = w.say(chat, result(reply.Calls()[0], "no change"))
		}
		w.equal("the polls without progress", polls, 12)
	})
}
