package grok

import (
	"encoding/json/v2"
	"fmt"
	"testing"
)

func TestTheMonthlyPairStandsOnlyForAMonth(t *testing.T) {
	const (
		pair  = `"used": {"val": 50}, "monthlyLimit": {"val": 200}, "billingPeriodEnd": "2027-02-01T00:00:00Z"`
		week  = `"start": "2027-01-01T00:00:00Z", "end": "2027-01-08T00:00:00Z"`
		month = `"start": "2027-01-01T00:00:00Z", "end": "2027-02-01T00:00:00Z"`
	)
	for period, want := range map[string]string{
		`"type": "USAGE_PERIOD_TYPE_WEEKLY", ` + week: "unknown until Jan 8",
		week:                            "unknown until Jan 8",
		`"end": "2027-01-08T00:00:00Z"`: "unknown until Jan 8",
		`"type": "USAGE_PERIOD_TYPE_MONTHLY", ` + month: "25 until Feb 1",
		month: "25 until Feb 1",
		``:    "25 until Feb 1",
	} {
		var bill billing
		must(t, json.Unmarshal([]byte(`{"config": {`+pair+`, "currentPeriod": {`+period+`}}}`), &bill))
		allowance, used := bill.allowance(), "unknown"
		if allowance.UsedPercent != nil {
			used = fmt.Sprint(*allowance.UsedPercent)
		}
		if got := used + " until " + allowance.ResetsAt.Format("Jan 2"); got != want {
			t.Errorf("%s: %s, want %s", period, got, want)
		}
	}
}
