package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

var projects = []string{"billing-api", "storefront", "docs_site", "a-monorepo-whose-folder-has-a-very-long-name-indeed-2027-rewrite", "données-météo"}

var tasks = []string{"Round VAT once per invoice", "Fix the flaky checkout test", "Explain the search index"}

// quick is in the instructions, so that it is part of no title.
const quick = "Answer the first message at once."

const carryOn = "Carry on."

// think is the model: it takes its time, and calls a tool more often than not.
func think(req *scripted.Request) []scripted.Step {
	size := int64(18_000 + 2300*len(req.Input) + rand.IntN(9000))
	bill := scripted.Bill(scripted.Usage{Input: size, Cached: size * 4 / 5, Output: 700, CostTicks: 150_000_000})
	if strings.Contains(req.Text(), quick) && !strings.Contains(req.Text(), carryOn) {
		return []scripted.Step{scripted.Text("A quick answer."), bill}
	}
	steps := []scripted.Step{scripted.Thought("Let me see."), scripted.Pause(seconds(4, 9)), scripted.Text("On it."), bill}
	if rand.IntN(4) > 0 {
		steps = append(steps, scripted.Use("echo", fmt.Sprintf(`{"step":%d}`, len(req.Input))))
	}
	return steps
}

func seconds(least, most int) time.Duration {
	return time.Duration(least+rand.IntN(most-least)) * time.Second
}

// converse plays Codex. It leaves one conversation saved, one waiting to be carried
// over, and every third idle.
func (s stage) converse(ctx context.Context, endpoint string, sessions int) {
	token, _ := os.ReadFile(filepath.Join(s.state(), "token")) // it is made before the gateway listens
	begin := func(project, metadata string, tail ...groktest.Item) *groktest.Chat {
		chat := groktest.NewChat(endpoint, strings.TrimSpace(string(token)))
		chat.Originator, chat.Metadata = "codex_cli_rs", cmp.Or(metadata, "{}")
		chat.History = []groktest.Item{groktest.Message("developer", quick), groktest.InFolder("/projects/" + project)}
		_, _ = chat.Say(ctx, tail...) // the app shows any failure
		return chat
	}
	begin("release-notes", "", groktest.User("Draft the notes for 2.4"))
	_, _ = control.EndIdle.Call(ctx, control.SocketFor(s.settings()), "")
	begin("mobile-app", "", groktest.User("Move sign-in to passkeys"), groktest.Message("assistant", strings.Repeat("Said elsewhere. ", 21_000)), groktest.User(carryOn))
	for i := range sessions {
		project := projects[i%len(projects)]
		if i >= len(projects) {
			project += fmt.Sprintf("-%d", i/len(projects)+1)
		}
		chat := begin(project, "", groktest.User(tasks[i%len(tasks)]))
		if i == 0 && sessions < 16 {
			metadata := fmt.Sprintf(`{"thread_source":"subagent","parent_thread_id":%q}`, chat.Thread)
			go work(ctx, begin(project, metadata, groktest.User("Find every use of roundCents")))
		}
		if i%3 != 2 {
			go work(ctx, chat)
		}
	}
}

// work goes on until its session is ended in mid-turn.
func work(ctx context.Context, chat *groktest.Chat) {
	next := groktest.User(carryOn)
	for {
		reply, err := chat.Say(ctx, next)
		if err != nil || !reply.OK() || !pause(ctx, seconds(3, 8)) {
			return
		}
		next = groktest.User(carryOn)
		if len(reply.Calls()) > 0 {
			next = groktest.Result(reply.Calls()[0], fmt.Sprintf("Step %d is done.", len(chat.History)))
		}
	}
}
