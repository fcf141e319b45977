package engine_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
	"gateway/engine/records/telemetry"
)

func update(fields string) scripted.Step {
	return groktest.Print(`{"jsonrpc":"2.0","method":"session/update","params":{"update":{` + fields + `}}}`)
}

func TestAPassingFailureLeavesTheSessionAliveAndTheRetryArrivesOnce(t *testing.T) {
	onBoth(t, setup{}, func(_ *testing.T, w *world) {
		chat := w.chat()
		var marks []string
		for _, test := range []struct {
			upstream scripted.Step
			status   int
			code     string
		}{
			{scripted.Reject(500, "THEIR-WORDS"), 502, "temporary_failure"},
			{scripted.Reject(403, "THEIR-WORDS"), 400, "provider_rejected"},
			{scripted.Reject(429, "THEIR-WORDS"), 429, "rate_limit"},
			{scripted.Reject(402, "THEIR-WORDS"), 429, "usage_limit_reached"},
			{scripted.Reject(429, "subscription:free-usage-exhausted THEIR-WORDS"), 429, "usage_limit_reached"},
			{scripted.Overflow(), 400, "context_length_exceeded"},
		} {
			message, output := fmt.Sprintf("<message %d>", len(marks)), fmt.Sprintf("<result %d>", len(marks))
			marks = append(marks, message, output)
			tail := user(message)
			for _, next := range []scripted.Step{echo, text("fine")} {
				for range 2 {
					w.backend.Next(test.upstream)
					w.equal("provider text in the reply", strings.Contains(w.fails(test.status, test.code, chat, tail).Message, "THEIR-WORDS"), false)
				}
				w.backend.Next(next)
				if calls := w.say(chat, tail).Calls(); len(calls) > 0 {
					tail = result(calls[0], output)
				}
			}
		}
		w.heard(marks...)
		w.modelCalls(6 * 6)
		w.equal("the seeds", w.backend.Seeds(), 1)
		ask(w, control.EndIdle, "")
		w.equal("the files that hold provider text", w.filesHolding("THEIR-WORDS"), "[]")
	})
}

func TestAFailureInMidStreamEndsItAndTheRetryCarriesOn(t *testing.T) {
	onBoth(t, setup{}, func(_ *testing.T, w *world) {
		chat, streaming := w.chat(), make(chan struct{})
		chat.OnDelta = func(string) { close(streaming) }
		w.backend.Next(scripted.Thought("hm"), text("half"), scripted.Wait(streaming), scripted.Drop())
		reply, err := chat.Say(w.Context(), user("QUESTION"))
		w.must(err)
		w.equal("the end", []any{reply.Status, reply.End, reply.Error.Code}, "[200 response.failed temporary_failure]")
		chat.OnDelta = nil
		w.say(chat)
		w.heard("QUESTION")
	})
}

func TestATruncatedReplyIsIncompleteAndTheConversationGoesOn(t *testing.T) {
	onBoth(t, setup{}, func(_ *testing.T, w *world) {
		chat := w.chat()
		w.backend.Next(text("so far"), scripted.Truncate())
		reply, err := chat.Say(w.Context(), user("FIRST"))
		w.must(err)
		w.equal("the reply", []string{reply.End, reply.Text()}, "[response.incomplete so far]")
		w.say(chat, user("SECOND"))
		w.heard("FIRST", "SECOND")
	})
}

func TestASignInFailureReleasesOnlyAConversationThatSpentNothing(t *testing.T) {
	for name, test := range map[string]struct {
		before   []scripted.Step
		released bool
	}{
		"nothing":             {nil, true},
		"the command list":    {steps(update(`"sessionUpdate":"available_commands_update"`)), true},
		"a mode":              {steps(update(`"sessionUpdate":"current_mode_update"`)), true},
		"an option":           {steps(update(`"sessionUpdate":"config_option_update"`)), true},
		"an empty chunk":      {steps(update(`"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":""}`)), false},
		"an empty thought":    {steps(update(`"sessionUpdate":"agent_thought_chunk","content":{"type":"text","text":""}`)), false},
		"a tool call":         {steps(update(`"sessionUpdate":"tool_call","toolCallId":"1","title":"search_tool"`)), false},
		"a tool call update":  {steps(update(`"sessionUpdate":"tool_call_update","toolCallId":"1"`)), false},
		"usage":               {steps(update(`"sessionUpdate":"usage"`)), false},
		"session information": {steps(update(`"sessionUpdate":"session_info_update"`)), false},
		"an unknown kind":     {steps(update(`"sessionUpdate":"novelty","content":7`)), false},
		"a permission request": {steps(groktest.Print(
			`{"jsonrpc":"2.0","id":"p","method":"session/request_permission","params":{"toolCall":{"title":"search_tool"}}}`)), false},
	} {
		t.Run(name, func(t *testing.T) {
			w := onFake(t, setup{})
			chat := w.chat()
			w.backend.Next(append(test.before, scripted.Reject(401, "no"))...)
			w.equal("the message names the home", strings.Contains(w.fails(401, "authentication", chat, user("hi")).Message, w.home), true)
			w.equal("signed in", w.status().SignedIn, false)
			if test.released {
				w.say(chat, user("hi"))
			} else {
				w.refused("session_dead", chat, user("hi"))
			}
		})
	}
}

func TestAMalformedToolCallCountsAsInference(t *testing.T) {
	w := onFake(t, setup{})
	chat := w.chat()
	w.backend.Next(scripted.Do(func() { groktest.Starts(w.home)[0].Post(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":7}`) }),
		scripted.Reject(401, "no"))
	w.fails(401, "authentication", chat, user("hi"))
	w.refused("session_dead", chat, user("hi"))
}

func TestARevokedSignInIsFinalOnlyAfterAReply(t *testing.T) {
	onBoth(t, setup{}, func(_ *testing.T, w *world) {
		w.backend.Change(func(a *scripted.Account) { a.Revoked = true })
		chat := w.chat()
		w.backend.Next(scripted.Reject(401, "no"))
		w.fails(401, "authentication", chat, user("hi"))
		w.must(w.backend.SignIn(w.home))
		w.say(chat, user("hi"))

		w.backend.Next(scripted.Reject(401, "no"))
		w.fails(401, "authentication", chat, user("more"))
		w.must(w.backend.SignIn(w.home))
		w.refused("session_dead", chat, user("more"))
	})
}

func TestACLIThatMisbehavesAfterThePromptEndsTheConversation(t *testing.T) {
	for name, reply := range map[string][]scripted.Step{
		"a crash":                   {groktest.Crash()},
		"null":                      {groktest.Print("null"), scripted.Hang()},
		"a list":                    {groktest.Print("[1]"), scripted.Hang()},
		"a method that is a number": {groktest.Print(`{"method":7}`), scripted.Hang()},
		"text that is a number":     {update(`"sessionUpdate":"agent_message_chunk","content":{"text":7}`), scripted.Hang()},
		"a native tool that ran":    {groktest.RunNative("run_terminal_command")},
		"a native tool advertised":  {update(`"sessionUpdate":"available_commands_update","_meta":{"tools":["write"]}`), scripted.Hang()},
		"a native tool that failed": {
			update(`"sessionUpdate":"tool_call","toolCallId":"1","title":"read_file"`),
			update(`"sessionUpdate":"tool_call_update","toolCallId":"1","status":"failed","content":["no such file"]`), scripted.Hang(),
		},
		"a native tool that ran though it was denied": {
			groktest.Print(`{"jsonrpc":"2.0","id":"p","method":"session/request_permission","params":{"toolCall":{"toolCallId":"1","title":"write"}}}`),
			update(`"sessionUpdate":"tool_call_update","toolCallId":"1","status":"completed"`), scripted.Hang(),
		},
		"a native tool never heard of again": {update(`"sessionUpdate":"tool_call","toolCallId":"1","title":"write"`)},
	} {
		t.Run(name, func(t *testing.T) {
			w := onFake(t, setup{habits: groktest.Habits{Descendant: true}})
			chat := w.chat()
			w.backend.Next(reply...)
			w.equal("the reason", w.fails(400, "session_continuity_unavailable", chat, user("go")).Reason, "session_dead")
			w.refused("session_dead", chat, user("go"))
			w.nothingLeftOf(groktest.Starts(w.home)[0])
		})
	}
}

// nothingLeftOf checks for a CLI's processes, endpoint and folder.
func (w *world) nothingLeftOf(start groktest.Start) {
	w.Helper()
	endpoint, err := url.Parse(start.Endpoint())
	w.must(err)
	_, err = os.Stat(filepath.Dir(start.Args[slices.Index(start.Args, "--agent-profile")+1]))
	w.equal("the process, endpoint and folder remain", []bool{groktest.Running(start.PID), !awaitFree(endpoint.Host), err == nil}, "[false false false]")
	// The descendant is no child of ours, so there is no event to wait on.
	for deadline := time.Now().Add(time.Minute); start.Descendant != 0 && groktest.Running(start.Descendant); {
		if time.Now().After(deadline) {
			w.Fatalf("a descendant outlived its session")
		}
	}
}

func TestAFloodIsCutOff(t *testing.T) {
	w := onFake(t, setup{})
	noise := make([]byte, 1<<19)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	w.backend.Next(slices.Repeat(steps(scripted.Thought(fmt.Sprintf("%x", noise))), 17)...)
	chat := w.chat()
	reply := w.try(chat, user("go"))
	w.equal("the end", []string{reply.End, reply.Error.Reason}, "[response.failed session_dead]")
}

func TestOutputOutsideAPromptClosesTheSession(t *testing.T) {
	w := onFake(t, setup{})
	chat := w.chat()
	w.say(chat, user("hi"))
	groktest.Starts(w.home)[0].Post(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo"}}`)
	w.awaitSessions(0)
	w.refused("session_dead", chat, user("more"))
}

func TestAFailureBeforeThePromptCanBeRetried(t *testing.T) {
	for name, habits := range map[string]groktest.Habits{"it dies": {Die: true}, "it has other tools": {Advertise: "write"}} {
		t.Run(name, func(t *testing.T) {
			w := onFake(t, setup{habits: habits})
			chat := w.chat()
			w.fails(502, "cli_failed", chat, user("hi"))
			w.modelCalls(0)
			w.nothingLeftOf(groktest.Starts(w.home)[0])
			w.must(w.backend.Point(w.home, groktest.Habits{}))
			w.say(chat, user("hi"))
		})
	}
}

func TestAMissingCLINamesTheSettingToMend(t *testing.T) {
	w := onFake(t, setup{grok: "/nowhere/grok"})
	w.equal("the remedy", strings.Contains(w.fails(502, "cli_failed", w.chat(), user("hi")).Message, "grokPath"), true)
	w.equal("the status has it too", strings.Contains(w.status().CLI.Problem, "grokPath"), true)
}

func TestHangingUpDuringStartupReleasesEverything(t *testing.T) {
	w := onFake(t, setup{habits: groktest.Habits{Stall: true}})
	chat := w.chat()
	ctx, hangUp := context.WithCancel(w.Context())
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		_, _ = chat.Try(ctx, user("hi"))
	}()
	w.awaitSessions(1)
	w.refused("concurrent", chat, user("hi"))
	hangUp()
	<-gone
	w.awaitSessions(0)
	w.equal("the CLIs left", groktest.Processes(w.home), "[]")
	w.must(w.backend.Point(w.home, groktest.Habits{}))
	w.say(chat, user("hi"))
}

func TestADeniedCallIsFollowedByANoteUntilTheTwentyFifth(t *testing.T) {
	onBoth(t, setup{}, func(_ *testing.T, w *world) {
		w.backend.Next(scripted.Use("missing", `{}`), echo)
		w.backend.Next(scripted.Call("use_tool", `{"tool_name":"other__echo","tool_input":{}}`))
		w.backend.Next(scripted.Call("run_terminal_command", `{"command":"true"}`)) // which the CLI fails by itself
		w.backend.Next(scripted.Call("search_tool", `{"query":"echo"}`))
		w.backend.Next(echo)
		chat := w.chat()
		calls := w.say(chat, user("go")).Calls()
		w.equal("the calls that reached the caller", len(calls), 1)

		w.backend.Otherwise(func(*scripted.Request) []scripted.Step { return steps(scripted.Use("missing", `{}`)) })
		w.equal("the reason", w.try(chat, result(calls[0], "x")).Error.Reason, "session_dead")
		w.modelCalls(5 + 23)
		log, _ := os.ReadFile(filepath.Join(w.state, telemetry.FileName))
		w.equal("the telemetry counts them", strings.Contains(string(log), `"permissionsDenied":25`), true)
	})
}

func TestANativeToolThatAsksIsRejectedAndTheTurnGoesOn(t *testing.T) {
	w := onFake(t, setup{})
	w.backend.Next(groktest.AskNative("run_terminal_command"))
	w.backend.Next(groktest.Print(`{"jsonrpc":"2.0","id":"r","method":"fs/read_text_file","params":{}}`), text("done"))
	w.equal("the answer", w.say(w.chat(), user("go")).Text(), "done")
	w.heard("not executed")
}

func TestAPermissionRequestMayNameItsCallByIDAlone(t *testing.T) {
	w := onFake(t, setup{})
	w.backend.Next(update(`"sessionUpdate":"tool_call","toolCallId":"1","title":"search_tool"`), groktest.Print(
		`{"jsonrpc":"2.0","id":"p","method":"session/request_permission",`+
			`"params":{"toolCall":{"toolCallId":"1"},"options":[{"optionId":"y","kind":"allow_once"}]}}`), text("done"))
	w.say(w.chat(), user("go"))
	ask(w, control.EndIdle, "")
	log, _ := os.ReadFile(filepath.Join(w.state, telemetry.FileName))
	w.equal("it was allowed", strings.Contains(string(log), `"permissionsAllowed":1`), true)
}

func TestTheCLIRunsWithItsFlagsAndNoneOfOurSecrets(t *testing.T) {
	t.Setenv("XAI_API_KEY", "PLANTED")
	t.Setenv("GROK_AGENT", "PLANTED")
	w := newWorld(t, setup{})
	chat := w.chat()
	chat.Effort, chat.History[0] = "low", groktest.Message("developer", "PLANTED")
	w.say(chat, user("PLANTED"))
	start := groktest.Starts(w.home)[0]
	profile := start.Args[3]
	w.equal("the arguments", start.Args, []string{"agent", "--no-leader", "--agent-profile", profile, "-m", "grok-4.7", "--reasoning-effort", "low", "stdio"})
	w.equal("a secret in the environment", strings.Contains(fmt.Sprint(start.Env), "PLANTED"), false)
	for path, want := range map[string]os.FileMode{profile: 0o600, filepath.Dir(profile): 0o700, w.home: 0o700} {
		info, err := os.Stat(path)
		w.must(err)
		w.equal("the mode of "+path, info.Mode().Perm(), want)
	}
}

func TestAnotherReleasesHabitsStillWork(t *testing.T) {
	w := onFake(t, setup{habits: groktest.Habits{Plain: true, Unasked: true}})
	w.backend.Next(append(slices.Repeat(steps(echo), 20), scripted.Use("missing", `{}`))...)
	chat, ran := w.chat(), 0
	for reply := w.say(chat, user("FIRST")); len(reply.Calls()) > 0; {
		var results []groktest.Item
		for _, call := range reply.Calls() {
			results, ran = append(results, result(call, "ran")), ran+1
		}
		reply = w.say(chat, results...)
	}
	w.equal("the calls run", ran, 20)

	w.backend.Next(scripted.Reject(500, "no"))
	w.fails(502, "temporary_failure", chat, user("SECOND"))
	w.say(chat, user("SECOND"))
	w.heard("FIRST", "SECOND")
	w.modelCalls(4)
}

func TestNoContentReachesTheGatewaysOwnFiles(t *testing.T) {
	for _, mode := range []string{"live", "resumable", "oneshot"} {
		t.Run(mode, func(t *testing.T) {
			onBoth(t, setup{sessions: fmt.Sprintf(`"mode": %q`, mode)}, func(_ *testing.T, w *world) {
				chat := w.chat()
				chat.Thread, chat.History[0] = "MARKER", groktest.Message("developer", "MARKER")
				if mode != "oneshot" {
					w.backend.Next(scripted.Call("use_tool", `{MARKER`))
				}
				w.backend.Next(text("MARKER"), scripted.Use("echo", `{"a":"MARKER"}`))
				w.backend.Next(scripted.Reject(500, "MARKER"))
				call := w.say(chat, groktest.InFolder("/MARKER/project"), user("MARKER")).Calls()[0]
				w.equal("a marker in the error", strings.Contains(fmt.Sprint(w.try(chat, result(call, "MARKER")).Error), "MARKER"), false)
				for _, file := range w.filesHolding("MARKER") {
					if !strings.Contains(file, "/grok-home/sessions/") {
						w.Fatalf("%s holds content", file)
					}
				}
				ask(w, control.EndIdle, "")
				ask(w, control.Forget, "")
				w.equal("the files that hold content afterwards", w.filesHolding("MARKER"), "[]")
			})
		})
	}
}
