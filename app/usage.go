package app

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gateway/engine/control"
	"gateway/ui/words"
)

type usageCommand struct {
	By           string `enum:"day,model,project,conversation" default:"day" help:"What each row is for: day, model, project or conversation."`
	Conversation string `placeholder:"ID" help:"Give each message of one conversation, with its cache misses."`
	Since        string `placeholder:"7d|DATE" help:"Count only the last so many days or weeks, or from a date such as 2027-01-31."`
	JSON         bool   `help:"Print JSON, in which an unknown cost is null."`
}

func (usageCommand) Help() string {
	return "The figures are Grok's own. The gateway need not be running.\n\nExamples:\n\n\tgateway usage --by project --since 7d\n\tgateway usage --conversation 3f9c21ab"
}

var period = regexp.MustCompile(`^([1-9]\d{0,4})([dw])$`)

// firstDay reads --since. A number of days takes in today.
func firstDay(since string, now time.Time) (string, error) {
	since = strings.ToLower(strings.TrimSpace(since))
	if match := period.FindStringSubmatch(since); match != nil {
		days, _ := strconv.Atoi(match[1])
		if match[2] == "w" {
			days *= 7
		}
		return now.AddDate(0, 0, 1-days).Format(time.DateOnly), nil
	}
	if _, err := time.Parse(time.DateOnly, since); err != nil && since != "" {
		return "", errors.New("--since takes a number of days or weeks, such as 7d or 2w, or a date such as 2027-01-31")
	}
	return since, nil
}

func (c usageCommand) Run(inv *invocation, g control.Gateway) error {
	since, err := firstDay(c.Since, time.Now())
	if err != nil {
		return err
	}
	usage, err := control.GetUsage.Call(inv.ctx, g, control.UsageQuery{Since: since, ByConversation: c.By == "conversation", Conversation: strings.TrimSpace(c.Conversation)})
	switch {
	case err != nil:
		return err
	case c.JSON:
		return inv.printJSON(usage)
	case c.Conversation != "":
		inv.printTable(messageTable(usage)...)
	case len(usage.Rows) == 0 && since != "":
		inv.printf("Nothing has been spent since %s.\n", since)
	case len(usage.Rows) == 0:
		inv.printf("Nothing has been spent yet.\n")
	default:
		inv.printTable(c.table(usage)...)
	}
	return nil
}

const spendHeading = "\tFRESH IN\tCACHED IN\tOUT\tCACHED\tCALLS\tLOOK-UPS\tWEB\tCOST"

func spendRow(name string, s control.Spend) string {
	return fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%d\t%d\t%d\t%s", name,
		control.Abbreviate(s.FreshInputTokens), control.Abbreviate(s.CachedInputTokens), control.Abbreviate(s.OutputTokens),
		s.CacheShare(), s.ModelCalls, s.Searches, s.WebSearches, s.Cost())
}

func (c usageCommand) table(usage control.Usage) (rows []string) {
	heading := strings.ToUpper(c.By)
	switch c.By {
	case "project":
		for _, p := range usage.Projects {
			rows = append(rows, spendRow(words.Project(p.Project), p.Spend))
		}
	case "model":
		for _, m := range usage.Models {
			rows = append(rows, spendRow(m.Model, m.Spend))
		}
	case "conversation":
		heading = "ID\tPROJECT\tCLIENT\tLAST USED"
		for _, r := range usage.Conversations {
			rows = append(rows, spendRow(tableRow(r.ID, r.Project, r.Client, r.LastDay), r.Spend))
		}
	default:
		heading = "DAY\tMODEL"
		for _, r := range usage.Rows {
			rows = append(rows, spendRow(r.Day+"\t"+r.Model, r.Spend))
		}
	}
	total := spendRow("Total"+strings.Repeat("\t", strings.Count(heading, "\t")), usage.Total)
	return slices.Concat([]string{heading + spendHeading}, rows, []string{total})
}

func messageTable(usage control.Usage) []string {
	rows := []string{"MESSAGE" + spendHeading + "\tCACHE MISSES"}
	for _, m := range usage.Messages {
		sent := "earlier ones"
		if m.At != nil {
			sent = m.At.Local().Format(logTime)
		}
		rows = append(rows, spendRow(sent, m.Spend)+"\t"+tableRow(words.Misses(m.MissCauses)))
	}
	return append(rows, spendRow("Total", usage.Total)+"\t")
}
