package engine_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
	"gateway/engine/turn"
)

func TestStoppingACLIWhileItRefreshesItsTokenKeepsTheSignIn(t *testing.T) {
	for _, mode := range []control.Mode{control.Resumable, control.Live, control.OneShot} {
		for _, stop := range []string{"quit", "hang up"} {
			t.Run(string(mode)+"/"+stop, func(t *testing.T) {
				w := onReal(t, setup{sessions: `"mode": "` + string(mode) + `"`})
				refreshing := make(chan struct{}, 8)
				w.backend.Change(func(a *scripted.Account) {
					a.OnRefresh = func() {
						refreshing <- struct{}{}
						time.Sleep(time.Second / 2) // xAI's delay: a sound gateway passes with any
					}
				})
				w.backend.Otherwise(func(*scripted.Request) []scripted.Step { return steps(scripted.Hang()) })
				w.backend.Next(scripted.Reject(401, "expired"))
				ctx, hangUp := context.WithCancel(t.Context())
				defer hangUp()
				go func(chat *groktest.Chat) { _, _ = chat.Try(ctx, user("hi")) }(w.chat())
				select {
				case <-refreshing:
				case <-time.After(time.Minute):
					t.Fatal("the CLI did not refresh its token")
				}
				if stop == "hang up" {
					hangUp()
					w.await("the turn's end", func(p control.Provider) bool {
						return len(p.Sessions) == 0 || p.Sessions[0].State == turn.Idle
					})
				}
				w.restart()
				credential, err := os.ReadFile(filepath.Join(w.home, "auth.json"))
				w.must(err)
				w.equal("whether the spent token is still there", strings.Contains(string(credential), `: "refresh"`), false)
			})
		}
	}
}
