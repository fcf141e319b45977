package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
	"gateway/engine/records/ledger"
)

// A stage is the scratch folder and the back end that it points at.
type stage struct {
	dir     string
	backend *groktest.Backend
}

func (s stage) settings() string  { return filepath.Join(s.dir, "config.json") }
func (s stage) codexHome() string { return filepath.Join(s.dir, "codex") }
func (s stage) state() string     { return filepath.Join(s.dir, "state") }

func (s stage) environment() []string {
	return append(os.Environ(), "GROK_GATEWAY_DEMO=1", "CODEX_HOME="+s.codexHome(),
		"PATH="+s.dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func (s stage) prepare(slots int) error {
	grok, err := groktest.Install(s.dir)
	if err != nil {
		return err
	}
	s.backend.Change(func(a *scripted.Account) { a.UsedPercent, a.Forgetful = new(38.0), true })
	s.backend.Otherwise(think)
	s.inventPast()
	home := filepath.Join(s.state(), "grok-home")
	settings := fmt.Sprintf(`{"listen": %q, "stateDirectory": %q, "providers": [
		{"id": "grok", "type": "grok-subscription", "grokPath": %q, "grokSessions": {"mode": "resumable", "max": %d}}]}`,
		groktest.FreeAddress(), s.state(), grok, slots)
	noBrowser := []byte("#!/bin/sh\n") // there is no sign-in page to show
	return errors.Join(s.backend.Point(home, groktest.Habits{}), s.backend.SignIn(home),
		os.WriteFile(s.settings(), []byte(settings), 0o600),
		os.WriteFile(filepath.Join(s.dir, "xdg-open"), noBrowser, 0o700), os.WriteFile(filepath.Join(s.dir, "open"), noBrowser, 0o700))
}

// inventPast gives the chart a month to show.
func (s stage) inventPast() {
	book, dice := ledger.Open(s.state()), rand.New(rand.NewPCG(4, 7))
	for ago := range 30 {
		day, calls := time.Now().AddDate(0, 0, -ago), 40+dice.Int64N(140)
		if day.Weekday() == time.Saturday || day.Weekday() == time.Sunday {
			calls /= 4
		}
		book.Add(day, ledger.Entry{Provider: "grok", Session: "past", Model: groktest.Model, Project: projects[ago%3],
			FreshInput: calls * (3000 + dice.Int64N(3000)), CachedInput: calls * 21_000, Output: calls * 900,
			Calls: calls, PricedCalls: calls, CostTicks: calls * 150_000_000})
	}
}
