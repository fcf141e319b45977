package engine

import (
	"context"
	"runtime"
	"runtime/debug"
	"sync"

	"gateway/engine/control"
	"gateway/engine/grok"
	"gateway/engine/plumbing/private"
	"gateway/engine/selfcheck"
	"gateway/engine/turn"
)

// fitness is what the self-test has shown of a provider's CLI.
type fitness struct {
	testing sync.Mutex // held for a whole run

	mu      sync.Mutex // guards the rest
	subject selfcheck.Subject
	result  selfcheck.Result
	tested  bool
}

func (f *fitness) get() (result selfcheck.Result, tested bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.result, f.tested
}

// recallSelfTest looks at the CLI as it is now, and takes up any result that holds for it.
func (p *provider) recallSelfTest() selfcheck.Subject {
	program, _ := p.cli().Find()
	subject := selfcheck.Identify(program, p.account.Status().Version)
	f := &p.fitness
	f.mu.Lock()
	was := f.result.Lacks()
	if f.subject != subject {
		f.subject = subject
		f.result, f.tested = selfcheck.Cache(p.state).Get(subject)
	}
	changed := f.result.Lacks() != was
	f.mu.Unlock()
	if changed {
		p.configureSessions()
	}
	return subject
}

// checkCLI says why the CLI must not be used, if it must not.
func (p *provider) checkCLI(context.Context) error {
	if result, _ := p.fitness.get(); result.Bar() == nil {
		return nil
	}
	p.recallSelfTest() // it may have been replaced since
	if result, _ := p.fitness.get(); result.Bar() != nil {
		return result.Bar()
	}
	return nil
}

// meetCLI follows each reading of the account, which is how a new release comes to
// light. It starts a self-test if one is due, and waits for nothing.
func (p *provider) meetCLI() {
	p.recallSelfTest()
	// The project's own tests run this very build. They run on no Mac.
	known := p.account.Status().Version == grok.TestedVersion && runtime.GOOS == "linux"
	if _, tested := p.fitness.get(); tested || known || !p.serving.Load() || !p.enter() {
		return
	}
	go func() {
		defer p.work.Done()
		p.selfTest(false)
	}()
}

// selfTest runs one unless the CLI has had one and again is false. A run that settles
// nothing is not repeated unasked until the gateway next starts.
func (p *provider) selfTest(again bool) {
	f := &p.fitness
	f.testing.Lock()
	defer f.testing.Unlock()
	subject := p.recallSelfTest()
	if _, tested := f.get(); tested && !again || subject.Program.Path == "" || private.MakeDir(p.state) != nil {
		return
	}
	ctx, cancel := context.WithTimeout(p.ctx, selfcheck.Limit)
	defer cancel()
	result := selfcheck.Run(ctx, subject.Program.Path, p.state)
	defer debug.FreeOSMemory() // an idle gateway would hold the run's garbage for minutes
	selfcheck.Cache(p.state).Put(subject, result)

	f.mu.Lock()
	if f.subject == subject && (result.Settled() || !f.result.Settled()) {
		f.result, f.tested = result, true
	}
	f.mu.Unlock()
	p.configureSessions()
	p.notices.resolve(p.id, func(n control.Notice) bool {
		return result.Settled() && (n.Cause == turn.ErrCLIUnsafe.Cause || n.Cause == turn.ErrCLIFlawed.Cause)
	})
	for _, trouble := range []*turn.Failure{result.Warning(), result.Bar()} {
		if trouble != nil {
			p.notices.post(noticeOf(trouble, p.id, ""))
		}
	}
	p.options.Changed()
}

func (e *Engine) testCLI(ctx context.Context, again bool) (none, error) {
	for _, p := range e.allProviders() {
		if err := p.await(ctx, func() { p.selfTest(again) }); err != nil {
			return none{}, err
		}
	}
	return none{}, nil
}

// await does some work that goes on if the caller stops waiting.
func (p *provider) await(ctx context.Context, work func()) error {
	if !p.enter() {
		return turn.ErrShutdown
	}
	done := make(chan struct{})
	go func() {
		defer p.work.Done()
		defer close(done)
		work()
	}()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// cliStatus adds the self-test's findings to where the CLI was found.
func (p *provider) cliStatus() control.CLI {
	cli := p.foundCLI()
	result, tested := p.fitness.get()
	if !tested || cli.Path == "" {
		return cli
	}
	cli.SelfTest = &control.SelfTest{Verdict: control.Caution, Summary: result.Summary(), At: result.At, Seconds: result.Seconds}
	if len(result.Failed) > 0 {
		cli.SelfTest.Remedy.Action = turn.InstallTested
	} else if result.Finished {
		cli.SelfTest.Verdict = control.Passed
	}
	if bar := result.Bar(); bar != nil {
		cli.SelfTest.Verdict, cli.Trouble, cli.Problem = control.Failed, new(noticeOf(bar, p.id, "")), bar.Error()
	}
	return cli
}
