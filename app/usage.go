package app

import (
	"fmt"

	"gateway/engine/control"
)

type usageCommand struct {
	JSON bool `help:"Print JSON, in which an unknown cost is null."`
}

func (usageCommand) Help() string {
	return "The figures are Grok's own. The gateway need not be running."
}

func (c usageCommand) Run(inv *invocation) error {
	return inv.withGateway(func(g control.Gateway) error {
		usage, err := control.GetUsage.Call(inv.ctx, g, control.None{})
		switch {
		case err != nil:
			return err
		case c.JSON:
			return inv.printJSON(usage)
		case len(usage.Rows) == 0:
			inv.printf("Nothing has been spent yet.\n")
			return nil
		}
		rows := []string{"DAY\tMODEL\tFRESH IN\tCACHED IN\tOUT\tCACHED\tCALLS\tSEARCHES\tCOST"}
		for _, r := range append(usage.Rows, control.DayUsage{Day: "Total", Spend: usage.Total}) {
			rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%s\t%d\t%d\t%s", r.Day, r.Model,
				control.Abbreviate(r.FreshInputTokens), control.Abbreviate(r.CachedInputTokens), control.Abbreviate(r.OutputTokens),
				r.CacheShare(), r.ModelCalls, r.Searches, r.Cost()))
		}
		inv.printTable(rows...)
		return nil
	})
}
