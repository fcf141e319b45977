package account

import (
	"testing"
	"time"

	"gateway/engine/grok"
	"gateway/engine/turn"
)

func TestTheAllowanceIsBackOnceAndOnlyAfterItRanOut(t *testing.T) {
	// A digit is a reading, of 11% for each unit, F a spent allowance and ? a reading with no figure.
	// | starts a period, x is a refusal and + a success. ^ marks the reading that brings the news.
	for _, script := range []string{"F|?^?1", "FF|1^2|1", "F9^F9", "F+|1^", "F?F", "F|F|1^", "5x5|1^1", "5x+|1", "9|1"} {
		a, end, got := Open(Options{Home: grok.Home(t.TempDir())}), time.Now().Add(time.Hour), ""
		a.Close() // so that it takes no reading of its own
		for _, event := range script {
			switch event {
			case '^':
				continue
			case '|':
				end = end.AddDate(0, 0, 7)
			case 'x':
				_ = a.Failed(turn.ErrReserve)
			case '+':
				a.Worked()
			default:
				fresh := grok.Account{Allowance: turn.Allowance{ResetsAt: end}, MeteredAt: time.Now()}
				if event != '?' {
					fresh.Allowance.UsedPercent = new(min(float64(event-'0')*11, Spent))
				}
				if a.keep(fresh).Back {
					got += string(event) + "^"
					continue
				}
			}
			got += string(event)
		}
		if got != script {
			t.Errorf("got %s, want %s", got, script)
		}
	}
}
