package grok

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"gateway/engine/turn"
)

const (
	showCode = `[ "$*" = "login --device-auth" ] || exit 2
printf 'Open:\n\n  https://auth.test/device?c=AB-12\n\nConfirm:\n\n  \033[1mAB-12\033[0m\n\nWaiting\n' >&2
`
	signIn = `echo {} >"$GROK_HOME/auth.json"`
)

func TestLoginShowsTheCodeOnceAndSucceedsOnlyWithACredential(t *testing.T) {
	for script, want := range map[string]error{
		signIn:                                nil,
		"head -c 300000 /dev/zero; " + signIn: nil,
		"exec no-such-node":                   turn.ErrCLIUnfit,
		"exit 0":                              ErrLoginFailed,
		signIn + "; exit 1":                   ErrLoginFailed,
		"echo 'Error: Authorization denied. SECRET' >&2; exit 1": ErrDenied,
		"echo 'Error: Device code expired. SECRET' >&2; exit 1":  ErrExpired,
	} {
		shown := ""
		err := scripted(t, showCode+script).Login(t.Context(), func(c Challenge) { shown += c.URL + " " + c.Code })
		if !errors.Is(err, want) || shown != "https://auth.test/device?c=AB-12 AB-12" {
			t.Errorf("%s: showed %q, %v", script, shown, err)
		}
	}
}

func TestLoginAloneHasTheUsersHome(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	cli := scripted(t, `echo "$HOME $TMPDIR" >"$GROK_HOME/$1"; `+signIn)
	must(t, cli.Login(t.Context(), func(Challenge) {}))
	must(t, cli.Logout(t.Context()))
	for command, has := range map[string]bool{"login": true, "logout": false} {
		if got := read(t, filepath.Join(string(cli.Home), command)); (got == os.Getenv("HOME")+" "+os.Getenv("TMPDIR")+"\n") != has {
			t.Errorf("%s had %s", command, got)
		}
	}
}

func TestCancellingALoginStopsTheCLI(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := scripted(t, showCode+"exec sleep 600").Login(ctx, func(Challenge) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTheDialogTakesOnlyAWebLinkAndThenACode(t *testing.T) {
	d := loginDialog{challenge: Challenge{Opened: true}}
	for _, line := range []string{"EARLY", "file://host/x", "javascript:x", "https://auth.test/d", "(Could not open browser automatically)", "AB-12", "https://later.test"} {
		d.read(line)
	}
	if d.challenge != (Challenge{URL: "https://auth.test/d", Code: "AB-12"}) {
		t.Errorf("got %+v", d.challenge)
	}
}

func TestLogoutRemovesTheCredentialWhateverTheCLIDoes(t *testing.T) {
	missing := scripted(t, "")
	missing.Path += "-missing"
	for _, cli := range []CLI{scripted(t, `rm "$GROK_HOME/auth.json"`), scripted(t, "exit 1"), missing} {
		put(t, cli.Home.CredentialPath(), "{}")
		if err := cli.Logout(t.Context()); err != nil || cli.Home.SignedIn() {
			t.Errorf("signed in: %v, %v", cli.Home.SignedIn(), err)
		}
	}
}
