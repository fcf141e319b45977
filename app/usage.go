package app

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gateway/engine/control"
	"gateway/ui/words"
)

type usageCommand struct {
	By    string `enum:"day,model,project" default:"day" help:"What each row is for: day, model or project."`
	Since string `placeholder:"7d|DATE" help:"Count only the last so many days or weeks, or from a date such as 2027-01-31."`
	JSON  bool   `help:"Print JSON, in which an unknown cost is null."`
}

func (usageCommand) Help() string {
	return "The figures are Grok's own. The gateway need not be running.\n\nExample:\n\n\tgateway usage --by project --since 7d"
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
	usage, err := control.GetUsage.Call(inv.ctx, g, control.UsageQuery{Since: since})
	switch {
	case err != nil:
		return err
	case c.JSON:
		return inv.printJSON(usage)
	case len(usage.Rows) == 0 && since != "":
		inv.printf("Nothing has been spent since %s.\n", since)
	case len(usage.Rows) == 0:
		inv.printf("Nothing has been spent yet.\n")
	default:
		inv.printTable(c.table(usage)...)
	}
	return nil
}

func (c usageCommand) table(usage control.Usage) []string {
	heading, total := strings.ToUpper(c.By), "Total"
	var rows []string
	add := func(name string, s control.Spend) {
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%d\t%d\t%s", name,
			control.Abbreviate(s.FreshInputTokens), control.Abbreviate(s.CachedInputTokens), control.Abbreviate(s.OutputTokens),
			s.CacheShare(), s.ModelCalls, s.Searches, s.Cost()))
	}
	switch c.By {
	case "project":
		for _, p := range usage.Projects {
			add(words.Project(p.Project), p.Spend)
		}
	case "model":
		for _, m := range usage.Models {
			add(m.Model, m.Spend)
		}
	default:
		heading, total = "DAY\tMODEL", "Total\t"
		for _, r := range usage.Rows {
			add(r.Day+"\t"+r.Model, r.Spend)
		}
	}
	add(total, usage.Total)
	return append([]string{heading + "\tFRESH IN\tCACHED IN\tOUT\tCACHED\tCALLS\tSEARCHES\tCOST"}, rows...)
}
