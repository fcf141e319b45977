package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
)

var projects = []string{"billing-api", "storefront", "docs_site", "a-monorepo-whose-folder-has-a-very-long-name-indeed-2027-rewrite", "données-météo"}

const quickQuestion = "A quick question."

// think is the model: it takes its time, and calls a tool more often than not.
func think(req *groktest.Request) []groktest.Step {
	size := int64(18_000 + 2300*len(req.Input) + rand.IntN(9000))
	bill := groktest.Bill(groktest.Usage{Input: size, Cached: size * 4 / 5, Output: 700, CostTicks: 150_000_000})
	if strings.Contains(req.Last(), quickQuestion) {
		return []groktest.Step{groktest.Text("A quick answer."), bill}
	}
	steps := []groktest.Step{groktest.Thought("Let me see."), groktest.Pause(seconds(4, 9)), groktest.Text("On it."), bill}
	if rand.IntN(4) > 0 {
		steps = append(steps, groktest.Use("echo", fmt.Sprintf(`{"step":%d}`, len(req.Input))))
	}
	return steps
}

func seconds(least, most int) time.Duration {
	return time.Duration(least+rand.IntN(most-least)) * time.Second
}

// converse plays Codex. It leaves one conversation parked, and every third idle.
func (s stage) converse(ctx context.Context, endpoint string, sessions int) {
	token, _ := os.ReadFile(filepath.Join(s.state(), "token")) // it is made before the gateway listens
	begin := func(project, model string) *groktest.Chat {
		chat := groktest.NewChat(endpoint, strings.TrimSpace(string(token)))
		chat.Model = model
		_, _ = chat.Say(ctx, groktest.InFolder("/projects/"+project), groktest.User(quickQuestion)) // the app shows any failure
		return chat
	}
	begin("release-notes", groktest.Model)
	_, _ = control.EndIdle.Call(ctx, control.SocketFor(s.settings()), "")
	for i := range sessions {
		project := projects[i%len(projects)]
		if i >= len(projects) {
			project += fmt.Sprintf("-%d", i/len(projects)+1)
		}
		if i%3 == 2 {
			begin(project, groktest.Model+"-fast")
		} else {
			go work(ctx, begin(project, groktest.Model))
		}
	}
}

// work goes on until its session is ended in mid-turn.
func work(ctx context.Context, chat *groktest.Chat) {
	next := groktest.User("Carry on.")
	for {
		reply, err := chat.Say(ctx, next)
		if err != nil || !reply.OK() || !pause(ctx, seconds(3, 8)) {
			return
		}
		next = groktest.User("Carry on.")
		if len(reply.Calls()) > 0 {
			next = groktest.Result(reply.Calls()[0], fmt.Sprintf("Step %d is done.", len(chat.History)))
		}
	}
}
