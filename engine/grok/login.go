package grok

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"

	"gateway/engine/turn"
)

// A Challenge is what the user needs to approve a sign-in.
type Challenge struct {
	URL  string // always http or https
	Code string
	// Opened is set when the CLI has already opened URL in a browser.
	Opened bool
}

// How a sign-in can fail.
var (
	ErrDenied      = errors.New("the sign-in was denied in the browser")
	ErrExpired     = errors.New("the code expired before the sign-in was approved")
	ErrLoginFailed = errors.New("the Grok CLI did not sign in; check the network connection")
)

var (
	ansiEscape = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`)
	deviceCode = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9-]{3,31}$`)
)

// Login runs the CLI's device-code sign-in against the private home, and calls
// show once the code is known. It succeeds only if a credential exists afterwards.
func (c CLI) Login(ctx context.Context, show func(Challenge)) error {
	program, err := c.Find()
	if err != nil {
		return err
	}
	w, err := c.Scratch(ctx)
	if err != nil {
		return err
	}
	defer w.Discard()
	// On macOS the CLI opens the browser itself, whatever BROWSER says, and one that
	// inherits an empty HOME has no profile or keychain. A sign-in opens no session,
	// so nothing in the user's HOME is run or sent.
	env := append(ours("HOME", "TMPDIR"), "BROWSER=true", "PATH="+pathFor(program))
	process, err := w.start(launch{args: []string{"login", "--device-auth"}, env: env, withStderr: true})
	if err != nil {
		return err
	}
	defer process.Close()
	defer context.AfterFunc(ctx, process.Kill)()

	dialog := loginDialog{challenge: Challenge{Opened: runtime.GOOS == "darwin"}, failure: ErrLoginFailed}
	for lines := bufio.NewScanner(process); lines.Scan(); {
		if dialog.read(lines.Text()) {
			show(dialog.challenge)
		}
	}
	_, _ = io.Copy(io.Discard, process) // past an overlong line, it would block on a full pipe
	switch err := process.Wait(); {
	case ctx.Err() != nil:
		return ctx.Err()
	case notRun(err):
		return turn.ErrCLIUnfit.Saying("The Grok CLI at %s is a script that could not start the program behind it.", program)
	case err != nil || !c.Home.SignedIn():
		return dialog.failure
	default:
		return nil
	}
}

// notRun reports whether an exit is a shell's, for a command that it could not find or run.
func notRun(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && (exit.ExitCode() == 126 || exit.ExitCode() == 127)
}

type loginDialog struct {
	challenge Challenge
	failure   error
}

// read takes a line of the CLI's output, and reports whether it completed the
// challenge.
func (d *loginDialog) read(line string) bool {
	line = strings.TrimSpace(ansiEscape.ReplaceAllString(line, ""))
	link, err := url.Parse(line)
	switch lower := strings.ToLower(line); {
	case d.challenge.URL == "" && err == nil && link.Host != "" && (link.Scheme == "https" || link.Scheme == "http"):
		d.challenge.URL = link.String()
	case d.challenge.URL != "" && d.challenge.Code == "" && deviceCode.MatchString(line):
		d.challenge.Code = line
		return true
	case strings.Contains(lower, "could not open browser"):
		d.challenge.Opened = false
	case strings.Contains(lower, "authorization denied"):
		d.failure = ErrDenied
	case strings.Contains(lower, "code expired"):
		d.failure = ErrExpired
	}
	return false
}

// Logout removes the credential. The CLI does that itself where it can, in
// case it has more to undo.
func (c CLI) Logout(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callWait)
	defer cancel()
	if w, err := c.Scratch(ctx); err == nil {
		defer w.Discard()
		if process, err := w.start(launch{args: []string{"logout"}}); err == nil {
			defer process.Close()
			defer context.AfterFunc(ctx, process.Kill)()
			_ = process.Wait()
		}
	}
	if err := os.Remove(c.Home.CredentialPath()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
