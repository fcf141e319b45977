package app

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gateway/engine/config"
	"gateway/engine/control"
	"gateway/engine/records/crash"
	"gateway/engine/records/telemetry"
	"gateway/engine/turn"
)

type logsCommand struct {
	Last     int  `short:"n" default:"30" help:"How many events to print."`
	Failures bool `help:"Print only refusals, failures and crashes."`
	JSON     bool `help:"Print JSON, with every step and its token counts too."`
}

func (logsCommand) Help() string {
	return "The log holds fixed codes, ids and counts, and nothing that was said. The gateway need not be running.\n\n" +
		"Example:\n\n\tgateway logs --failures -n 5"
}

const logTime = "Jan _2 15:04:05"

func (c logsCommand) Run(inv *invocation, settings *config.Config, g control.Gateway) error {
	if c.Last < 1 {
		return errors.New("--last takes a number from 1 up")
	}
	events := c.choose(telemetry.Open(settings.StateDirectory).Since(time.Time{}))
	switch {
	case c.JSON:
		return inv.printJSON(events)
	case len(events) == 0 && c.Failures:
		inv.printf("No failure has been logged.\n")
	case len(events) == 0:
		inv.printf("Nothing has been logged yet.\n")
	default:
		inv.printEvents(events, g)
	}
	if path, at := crash.Last(settings.StateDirectory); !at.IsZero() {
		inv.printf("\nThe gateway met a bug on %s. The report is in %s.\n", at.Format(logTime), path)
	}
	return nil
}

// printEvents follows the table with what to do about each kind of failure in it.
func (inv *invocation) printEvents(events []telemetry.Event, g control.Gateway) {
	spent, _ := control.GetUsage.Call(inv.ctx, g, control.UsageQuery{ByConversation: true}) // an id will do without its project
	projects := map[string]string{}
	for _, c := range spent.Conversations {
		projects[c.ID] = c.Project
	}
	rows := []string{"TIME\tACCOUNT\tCONVERSATION\tWHAT HAPPENED\tCODES"}
	var advice []string
	for _, e := range events {
		conversation := strings.TrimSpace(e.Conversation + " " + projects[e.Conversation])
		rows = append(rows, tableRow(e.Time.Local().Format(logTime), e.Provider, conversation, eventWords(e), eventCodes(e)))
		if f := e.Cause.Failure(); f != nil && isFailure(e) {
			remedy := turn.Remedy{Action: f.Remedy.Action, Target: e.Conversation}
			if words := strings.TrimSpace(fmt.Sprintf("%s: %s %s", e.Cause, f.Sentence, remedy.Sentence())); !slices.Contains(advice, words) {
				advice = append(advice, words)
			}
		}
	}
	inv.printTable(rows...)
	for _, words := range advice {
		inv.printf("\n%s\n", words)
	}
}

func isFailure(e telemetry.Event) bool {
	return e.Outcome == telemetry.Refused || e.Outcome == telemetry.Failed || e.Outcome == telemetry.Crashed
}

// choose leaves the steps of a session that is going well to the JSON.
func (c logsCommand) choose(events []telemetry.Event) []telemetry.Event {
	events = slices.DeleteFunc(events, func(e telemetry.Event) bool {
		return c.Failures && !isFailure(e) || !c.JSON && e.Outcome == telemetry.Continued
	})
	return events[max(len(events)-c.Last, 0):]
}

var outcomeWords = map[telemetry.Outcome]string{
	telemetry.Spawned:     "A session started",
	telemetry.Continued:   "A session went on",
	telemetry.Refused:     "A request was refused",
	telemetry.Reaped:      "An unused session was closed",
	telemetry.Crashed:     "A session failed",
	telemetry.Closed:      "A session was closed",
	telemetry.Interrupted: "A reply was interrupted",
	telemetry.Completed:   "A one-shot call finished",
	telemetry.Failed:      "A request failed",
}

// eventWords falls back on the outcome for an event with no cause, or with one
// that another release wrote.
func eventWords(e telemetry.Event) string {
	if f := e.Cause.Failure(); f != nil {
		return cmp.Or(f.Title, outcomeWords[e.Outcome])
	}
	return outcomeWords[e.Outcome]
}

// eventCodes goes from the class that a client sees to the exact cause.
func eventCodes(e telemetry.Event) string {
	codes := []string{string(e.Failure), string(e.Reason), string(e.Cause)}
	if e.Upstream != 0 {
		codes = append(codes, fmt.Sprintf("xAI status %d", e.Upstream))
	}
	return strings.Join(slices.Compact(slices.DeleteFunc(codes, func(code string) bool { return code == "" })), ", ")
}
