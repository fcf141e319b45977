package app

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gateway/engine/config"
	"gateway/engine/records/crash"
	"gateway/engine/records/telemetry"
)

type logsCommand struct {
	Last     int  `short:"n" default:"30" help:"How many events to print."`
	Failures bool `help:"Print only refusals, failures and crashes."`
	JSON     bool `help:"Print JSON, with each event's token counts too."`
}

func (logsCommand) Help() string {
	return "The log holds fixed codes and counts, and nothing of a conversation. The gateway need not be running.\n\n" +
		"Example:\n\n\tgateway logs --failures -n 5"
}

const logTime = "Jan _2 15:04:05"

func (c logsCommand) Run(inv *invocation, settings *config.Config) error {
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
		rows := []string{"TIME\tPROVIDER\tEVENT\tWHAT HAPPENED\tCODES"}
		for _, e := range events {
			rows = append(rows, tableRow(e.Time.Local().Format(logTime), e.Provider, string(e.Outcome), eventWords(e), eventCodes(e)))
		}
		inv.printTable(rows...)
	}
	if path, at := crash.Last(settings.StateDirectory); !at.IsZero() {
		inv.printf("\nThe gateway met a bug on %s. The report is in %s.\n", at.Format(logTime), path)
	}
	return nil
}

func (c logsCommand) choose(events []telemetry.Event) []telemetry.Event {
	if c.Failures {
		events = slices.DeleteFunc(events, func(e telemetry.Event) bool {
			return e.Outcome != telemetry.Refused && e.Outcome != telemetry.Failed && e.Outcome != telemetry.Crashed
		})
	}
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
