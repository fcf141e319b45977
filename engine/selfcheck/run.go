package selfcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gateway/engine/grok"
	"gateway/engine/grok/scripted"
	"gateway/engine/plumbing/private"
	"gateway/engine/turn"
)

// A slow machine gets a minute for the whole test, but a CLI that has stopped answering
// is given up on while the client that waits for it can still be sent a status.
const (
	limit    = time.Minute
	stepWait = 10 * time.Second
)

const scratchPrefix = "self-test-"

// temptations are settings with which xAI has been seen to ask a CLI for uploads and
// for model calls of its own.
const temptations = `"session_registry_enabled": true, "writeback_enabled": true, "trace_upload_enabled": true,
	"turn_summary": true, "title_refresh": true,`

// Run tests the program at cli.Path until ctx ends, in a scratch folder that it makes in dir
// and removes again.
func Run(ctx context.Context, cli grok.CLI, dir string) Result {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	t := &trial{ctx: ctx, At: time.Now()}
	err := t.run(cli, dir)
	t.failUnless(!errors.Is(err, turn.ErrCLIUnsafe) && !errors.Is(err, turn.ErrCLIForeignTool), OnlyOurTools)
	t.Finished, t.Seconds = err == nil, time.Since(t.At).Seconds()
	if err != nil {
		t.Obstacle = obstacle(cmp.Or(ctx.Err(), err))
	}
	return t.Result
}

// obstacle words an error without quoting the CLI.
func obstacle(err error) string {
	pathError, ofFiles := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "the CLI took too long"
	case ofFiles:
		return fmt.Sprintf("its files could not be written in the state folder (%v)", pathError.Err)
	case errors.Is(err, turn.ErrHomeUnusable):
		return "its files could not be written in the state folder"
	default:
		return "the CLI could not hold the test's conversation"
	}
}

// Sweep removes the scratch folders of runs that were killed.
func Sweep(dir string) {
	names, _ := fs.Glob(os.DirFS(dir), scratchPrefix+"*")
	for _, name := range names {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > 2*limit {
			_ = os.RemoveAll(path)
		}
	}
}

// A trial is one run. An error from any of its methods means that it cannot go on.
type trial struct {
	Result
	ctx     context.Context
	cli     grok.CLI
	backend *scripted.Backend
	asked   int // the model calls that we have given cause for
}

func (t *trial) run(cli grok.CLI, dir string) error {
	if err := private.MakeDir(dir); err != nil {
		return err
	}
	home, err := os.MkdirTemp(dir, scratchPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	if t.backend, err = scripted.Start("127.0.0.1:0"); err != nil {
		return err
	}
	defer t.backend.Close()
	t.backend.Change(func(a *scripted.Account) { a.Models, a.Settings = []string{model}, temptations })
	t.cli = grok.CLI{Path: cli.Path, Home: grok.Home(home), Proxy: t.backend.URL, ProxyCA: filepath.Join(home, "proxy.pem")}
	if err := errors.Join(t.cli.ShareUnpacked(cli), t.backend.ServeAsProxy(t.cli.ProxyCA), t.backend.Point(home), t.backend.SignIn(home)); err != nil {
		return err
	}
	err = t.converse()
	t.audit(err == nil)
	return err
}

// audit goes through all that reached the back end. Calls are counted only after a
// conversation that went well, since a CLI may repeat one whose reply it cannot read.
func (t *trial) audit(wentWell bool) {
	requests := t.backend.Requests()
	t.failUnless(!wentWell || len(requests) <= t.asked, NoHiddenCall)
	for _, r := range requests {
		t.failUnless(len(foreignTools(r)) == 0 || isSearching(r), OnlyOurTools)
	}
	t.failUnless(!slices.ContainsFunc(t.backend.Uploads(), func(sent string) bool { return strings.Contains(sent, marker) }), NoUpload)
}

// expect scripts the model call that we are about to give cause for.
func (t *trial) expect(steps ...scripted.Step) {
	t.asked++
	t.backend.Otherwise(func(*scripted.Request) []scripted.Step { return steps })
}

// heard is all that the model was told in the latest call that holds a text.
func (t *trial) heard(text string) string {
	for _, r := range slices.Backward(t.backend.Requests()) {
		if all := r.Text(); strings.Contains(all, text) {
			return all
		}
	}
	return ""
}
