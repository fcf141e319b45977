package account

import (
	"context"
	"os"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"gateway/engine/grok"
	"gateway/engine/turn"
)

// A meter is a started account whose readings each take half a second.
type meter struct {
	*Account

	mu        sync.Mutex // guards the rest
	allowance turn.Allowance
	readings  int
	resets    int
}

func startMeter(t *testing.T, allowance turn.Allowance) *meter {
	m, home := &meter{allowance: allowance}, grok.Home(t.TempDir())
	if err := os.WriteFile(home.CredentialPath(), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	m.Account = Open(Options{Home: home, Changed: func() {}, Read: func(news News) {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.readings++; news.Reset {
			m.resets++
		}
	}})
	m.fetch = func(context.Context) (grok.Account, error) {
		m.mu.Lock()
		fresh := grok.Account{Allowance: m.allowance, MeteredAt: time.Now()}
		m.mu.Unlock()
		time.Sleep(time.Second / 2)
		return fresh, nil
	}
	m.Start()
	t.Cleanup(m.Close)
	synctest.Wait()
	return m
}

func (m *meter) report(allowance turn.Allowance) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.allowance = allowance
}

// after lets time pass, and returns how many readings and resets there have been.
func (m *meter) after(d time.Duration) (readings, resets int) {
	synctest.Sleep(d)
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.readings, m.resets
}

func TestARefusalIsFollowedByOneReadingWithinSeconds(t *testing.T) {
	for name, wait := range map[string]time.Duration{"during a reading": 0, "after one": 5 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			m := startMeter(t, turn.Allowance{UsedPercent: new(50.0)})
			m.after(wait)
			m.report(turn.Allowance{UsedPercent: new(100.0)})
			m.Worked()
			_ = m.Failed(turn.ErrAllowanceSpent)
			m.Worked()
			if m.after(2 * time.Second); !m.Allowance().Spent() {
				t.Errorf("%s: the meter has not moved", name)
			}
			if readings, _ := m.after(time.Hour); readings > 3 {
				t.Errorf("%s: %d readings", name, readings)
			}
		})
	}
}

func TestTurnsAreFollowedByOneReadingAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := startMeter(t, turn.Allowance{})
		for range 25 {
			m.Worked()
			m.after(7 * time.Second)
		}
		if readings, _ := m.after(time.Hour); readings != 4 {
			t.Errorf("%d readings", readings)
		}
	})
}

func TestAResetIsReadUnaskedAndOnce(t *testing.T) {
	for name, used := range map[string]*float64{"with a figure": new(1.0), "without": nil} {
		synctest.Test(t, func(t *testing.T) {
			end := time.Now().Add(time.Hour + time.Second)
			m := startMeter(t, turn.Allowance{UsedPercent: new(100.0), ResetsAt: end})
			next := turn.Allowance{UsedPercent: used, ResetsAt: end.Add(7 * 24 * time.Hour)}
			m.report(next)
			if _, resets := m.after(time.Until(end) + 15*time.Second); resets != 1 || m.Allowance() != next {
				t.Errorf("%s: %d resets, and the meter shows %+v", name, resets, m.Allowance())
			}
			if readings, _ := m.after(24 * time.Hour); readings != 2 {
				t.Errorf("%s: %d readings", name, readings)
			}
		})
	}
}

func TestAPeriodThatOutlastsItsEndIsReadEverMoreSlowly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := startMeter(t, turn.Allowance{UsedPercent: new(100.0), ResetsAt: time.Now().Add(time.Minute)})
		if readings, resets := m.after(time.Hour); readings > 15 || resets != 0 {
			t.Errorf("%d readings and %d resets in an hour", readings, resets)
		}
		m.report(turn.Allowance{ResetsAt: time.Now().Add(24 * time.Hour)})
		if _, resets := m.after(maxResetGap + clockCheck); resets != 1 {
			t.Errorf("%d resets", resets)
		}
	})
}
