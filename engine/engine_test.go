package engine_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gateway/engine"
	"gateway/engine/control"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

func TestAReloadKeepsSessionsWhateverElseHappens(t *testing.T) {
	w := onFake(t, setup{})
	chat := w.chat()
	w.say(chat, user("hi"))

	w.must(os.WriteFile(w.settingsPath(), []byte(`{"lisen": 1}`), 0o600))
	w.equal("the error names the key", strings.Contains(fmt.Sprint(w.gateway.Reload()), "lisen"), true)
	w.say(chat, user("with broken settings"))

	w.listen, w.sessions = groktest.FreeAddress(), `"parkMinutes": 5`
	w.writeSettings()
	squatter, err := net.Listen("tcp", w.listen)
	w.must(err)
	_ = w.gateway.Reload()
	problem := w.gateway.Status().Problem.Detail
	w.equal("the problem names the port and the setting", strings.Contains(problem, w.listen) && strings.Contains(problem, `"listen"`), true)
	w.say(chat, user("on the old port"))

	w.must(squatter.Close())
	awaitFree(w.listen)
	w.must(w.gateway.Reload())
	chat.Endpoint = "http://" + w.listen + "/v1"
	w.say(chat, user("on the new port"))
	session := w.status().Sessions[0]
	w.equal("the problem and the timer", []any{w.gateway.Status().Problem, int(session.ClosesAt.Sub(session.StartedAt).Minutes())}, "[<nil> 5]")
	w.equal("the seeds", w.backend.Seeds(), 1)
}

// neighbour starts a second gateway on the same Grok home.
func (w *world) neighbour() *world {
	other := *w
	other.root = filepath.Join(w.root, "neighbour")
	other.state, other.listen = filepath.Join(other.root, "state"), groktest.FreeAddress()
	other.provider = fmt.Sprintf(`"grokHome": %q,`, w.home)
	w.must(os.Mkdir(other.root, 0o700))
	other.writeSettings()
	other.start()
	w.Cleanup(func() { other.gateway.Close() })
	return &other
}

func TestTwoGatewaysShareAHomeAndNeverAConversation(t *testing.T) {
	onBoth(t, resumable, func(_ *testing.T, w *world) {
		here := w.chat()
		w.say(here, user("FIRST"))
		other := w.neighbour()
		there := other.chat()
		there.Thread, there.History = here.Thread, here.History
		other.refused("concurrent", there, user("SECOND"))
		if _, err := control.Forget.Call(w.Context(), other.hub, ""); err == nil {
			w.Fatalf("a conversation in use was forgotten")
		}

		ask(w, control.EndIdle, "")
		other.say(there, user("SECOND"))
		w.heard("FIRST", "SECOND")
		w.cached()
	})
}

func TestAStateFolderHasOneGateway(t *testing.T) {
	w := onFake(t, setup{})
	second := engine.New(engine.Options{SettingsPath: w.settingsPath(), Changed: func() {}, Offered: func() {}})
	defer second.Close()
	w.equal("the error", strings.Contains(fmt.Sprint(second.Start()), "another gateway is using"), true)
}

func TestEachProviderOffersItsOwnModelsAndNothingFailsOver(t *testing.T) {
	w := onFake(t, setup{})
	w.must(os.WriteFile(w.settingsPath(), fmt.Appendf(nil, `{"listen": %q, "stateDirectory": %q,
		"providers": [{"id": "grok", "grokPath": %[3]q}, {"id": "work", "grokPath": %[3]q}]}`, w.listen, w.state, w.grok), 0o600))
	w.must(w.gateway.Reload())
	var names []string
	for _, model := range w.gateway.Models(w.Context()) {
		names = append(names, model.Name)
	}
	w.equal("the models", names, "[grok/grok-4.7 grok/grok-4.7-fast work/grok-4.7]")
	w.fails(401, "authentication", w.chat().With(func(c *groktest.Chat) { c.Model = "work/grok-4.7" }), user("hi"))
	w.modelCalls(0)
}

func TestReconnectingShowsOneLoginAndSparesLiveSessions(t *testing.T) {
	onBoth(t, setup{}, func(_ *testing.T, w *world) {
		chat := w.chat()
		w.say(chat, user("hi"))
		loginIs := func(state control.LoginState) *control.Login {
			return w.await(string(state), func(p control.Provider) bool { return p.Login != nil && p.Login.State == state }).Login
		}
		for answer, want := range map[string]control.LoginState{
			"": control.LoginSucceeded, "access_denied": control.LoginDenied,
			"expired_token": control.LoginExpired, "authorization_pending": control.LoginCancelled,
		} {
			w.backend.Change(func(a *scripted.Account) { a.Approval = "authorization_pending" })
			ask(w, control.StartLogin, "")
			login := loginIs(control.LoginWaiting)
			ask(w, control.StartLogin, "")
			w.equal("the code", login.Code, scripted.UserCode)
			w.backend.Change(func(a *scripted.Account) { a.Approval = answer })
			if want == control.LoginCancelled {
				ask(w, control.CancelLogin, "")
			}
			loginIs(want)
			w.equal("tabs opened beyond the first", len(w.opened) > 1, false)
			for len(w.opened) > 0 {
				w.equal("the link", <-w.opened, login.URL)
			}
			w.say(chat, user("still here"))
		}
	})
}

func TestACleanExitWithNoCredentialIsNoSignIn(t *testing.T) {
	w := onFake(t, setup{habits: groktest.Habits{Forgetful: true}})
	w.must(os.Remove(filepath.Join(w.home, "auth.json")))
	w.fails(401, "authentication", w.chat(), user("hi"))
	w.equal("the CLIs started", len(groktest.Starts(w.home)), 0)
	ask(w, control.StartLogin, "")
	w.equal("the result", w.await("its end", func(p control.Provider) bool { return !p.Login.Active() }).Login.State, control.LoginFailed)
}
