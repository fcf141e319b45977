package selfcheck

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gateway/engine/grok"
	"gateway/engine/grok/scripted"
	"gateway/engine/turn"
)

// Limit is how long a self-test may hold up the machine.
const Limit = 10 * time.Second

const scratchPrefix = "self-test-"

// temptations are settings with which xAI has been seen to ask a CLI for uploads and
// for model calls of its own.
const temptations = `"session_registry_enabled": true, "writeback_enabled": true, "trace_upload_enabled": true,
	"turn_summary": true, "title_refresh": true,`

// Run tests a program until ctx ends, in a scratch folder that it makes in dir and
// removes again.
func Run(ctx context.Context, program, dir string) Result {
	t := &trial{ctx: ctx, At: time.Now()}
	err := t.run(program, dir)
	t.failUnless(!errors.Is(err, turn.ErrCLIUnsafe) && !errors.Is(err, turn.ErrCLIForeignTool), OnlyOurTools)
	t.Finished, t.Seconds = err == nil, time.Since(t.At).Seconds()
	return t.Result
}

// Sweep removes the scratch folders of runs that were killed.
func Sweep(dir string) {
	names, _ := fs.Glob(os.DirFS(dir), scratchPrefix+"*")
	for _, name := range names {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > 3*Limit {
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

func (t *trial) run(program, dir string) error {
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
	// As its proxy, the back end also turns away whatever the CLI would send elsewhere.
	t.cli = grok.CLI{Path: program, Home: grok.Home(home), Proxy: t.backend.URL}
	if err := errors.Join(t.backend.Point(home), t.backend.SignIn(home)); err != nil {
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
		var names []string
		for _, tool := range r.Tools {
			names = append(names, tool.Name) // one that xAI itself would run has no name
		}
		t.failUnless(grok.OnlyOurs(names), OnlyOurTools)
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
