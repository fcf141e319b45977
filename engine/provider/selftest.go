package provider

import (
	"context"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"gateway/engine/control"
	"gateway/engine/grok"
	"gateway/engine/selfcheck"
	"gateway/engine/turn"
)

// fitness is the CLI that a provider last met, and what the self-test has shown of it.
type fitness struct {
	testing sync.Mutex // held for a whole run, and guards ended
	ended   time.Time  // when the last run did

	mu     sync.Mutex // guards the rest
	build  grok.Build
	result selfcheck.Result
}

func (f *fitness) get() (grok.Build, selfcheck.Result) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.build, f.result
}

// meet takes a build to be the one in use, and returns the result that holds for it.
func (p *Provider) meet(build grok.Build) selfcheck.Result {
	f := &p.fitness
	f.mu.Lock()
	was, changed := f.result, f.build != build
	if changed {
		f.build, f.result = build, selfcheck.Cache(p.StateDir).Get(build)
	}
	result := f.result
	f.mu.Unlock()
	if result.Lacks() != was.Lacks() {
		p.configureSessions()
	}
	if changed && was.Ran() {
		p.forgetFindings()
	}
	return result
}

func (p *Provider) forgetFindings() {
	p.Notices.Resolve(p.ID, func(n control.Notice) bool {
		return slices.Contains([]turn.Cause{turn.ErrCLIUnsafe.Cause, turn.ErrCLIFlawed.Cause, turn.ErrCLIUntested.Cause}, n.Cause)
	})
}

// recallSelfTest brings the status up to date without starting a CLI. It goes by the
// build last met, or else the last reading's, if that is still the program in use.
func (p *Provider) recallSelfTest() {
	path, _ := p.CLI().Find()
	met, _ := p.fitness.get()
	switch program, read := grok.FileAt(path), p.Account.Status().Build; program {
	case met.Program:
	case read.Program:
		p.meet(read)
	default:
		p.meet(grok.Build{})
	}
}

// meetCLI follows a reading of the account. It tests a new release in the background, so
// that the first request seldom has to wait.
func (p *Provider) meetCLI(build grok.Build) {
	if build == (grok.Build{}) || !build.Program.IsCurrent() {
		return
	}
	if result := p.meet(build); result.Ran() || build.IsTested() || !p.serving.Load() || !p.enter() {
		return
	}
	go func() {
		defer p.work.Done()
		p.selfTest(build, false)
	}()
}

// checkCLI has a request wait for a test that is known to be due, so that it is planned
// with the findings in hand. It costs one stat, and leaves the rest to the gate.
func (p *Provider) checkCLI(ctx context.Context) error {
	build, result := p.fitness.get()
	if build == (grok.Build{}) || result.Refusal(build) == nil && build.Program.IsCurrent() {
		return nil
	}
	if next, err := p.nextBuild(ctx); err == nil {
		return p.Approve(ctx, next)
	}
	return nil // a process that is running goes on, and any other fails by itself
}

// ApproveNext is part of grok.Gate.
func (p *Provider) ApproveNext(ctx context.Context) error {
	build, err := p.nextBuild(ctx)
	if err != nil {
		return err
	}
	return p.Approve(ctx, build)
}

// nextBuild is the one that would start now. What is behind a launcher shows only by running it.
func (p *Provider) nextBuild(ctx context.Context) (grok.Build, error) {
	cli := p.CLI()
	path, err := cli.Find()
	if err != nil {
		return grok.Build{}, err
	}
	if met, _ := p.fitness.get(); met.Program == grok.FileAt(path) && met.Behind.Path == "" && grok.IsNative(path) {
		return met, nil
	}
	return cli.Identify(ctx)
}

// Approve is part of grok.Gate.
func (p *Provider) Approve(ctx context.Context, build grok.Build) error {
	result := p.meet(build)
	if !result.Settled() && !build.IsTested() {
		if err := p.await(ctx, func() { result = p.selfTest(build, false) }); err != nil {
			return err
		}
		if p.ctx.Err() != nil {
			return turn.ErrQuitting
		}
	}
	if refusal := result.Refusal(build); refusal != nil {
		return refusal
	}
	return nil
}

// selfTest runs one unless the build has had one and again is false. All who wait for a run
// share its outcome, even when it settles nothing.
func (p *Provider) selfTest(build grok.Build, again bool) selfcheck.Result {
	f, asked := &p.fitness, time.Now()
	f.testing.Lock()
	defer f.testing.Unlock()
	known := p.meet(build)
	if !again && (known.Settled() || known.Ran() && f.ended.After(asked)) {
		return known
	}
	defer debug.FreeOSMemory() // an idle gateway would hold the run's garbage for minutes
	result := selfcheck.Run(p.ctx, grok.CLI{Path: build.Program.Path, Home: p.home}, p.StateDir)
	f.ended = time.Now()
	if !build.Program.IsCurrent() {
		return selfcheck.Result{Obstacle: "the program was replaced meanwhile"}
	}
	if known.Settled() && !result.Settled() {
		return known
	}
	p.keepResult(build, result)
	return result
}

func (p *Provider) keepResult(build grok.Build, result selfcheck.Result) {
	selfcheck.Cache(p.StateDir).Put(build, result)
	f := &p.fitness
	f.mu.Lock()
	if f.build == build {
		f.result = result
	}
	f.mu.Unlock()
	p.configureSessions()
	if result.Settled() {
		p.forgetFindings()
	}
	for _, trouble := range []*turn.Failure{result.Warning(), result.Unsafe()} {
		if trouble != nil {
			p.Notices.Post(noticeOf(trouble, p.ID, ""))
		}
	}
	p.Changed()
}

// testCLI tests the CLI that would start now, even if it is the tested release.
func (p *Provider) testCLI(again bool) (grok.Build, selfcheck.Result, error) {
	build, err := p.nextBuild(p.ctx)
	if err != nil {
		return build, selfcheck.Result{}, err
	}
	return build, p.selfTest(build, again), nil
}

// TestCLI runs the self-test if the CLI has had none, or again is set.
func (p *Provider) TestCLI(ctx context.Context, again bool) error {
	// A CLI that does not start is a finding of the doctor's own.
	return p.await(ctx, func() { _, _, _ = p.testCLI(again) })
}

// await does some work that goes on if the caller stops waiting.
func (p *Provider) await(ctx context.Context, work func()) error {
	if !p.enter() {
		return turn.ErrQuitting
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
func (p *Provider) cliStatus() control.CLI {
	cli := p.foundCLI()
	build, result := p.fitness.get()
	if cli.Version = build.Version; !result.Ran() || cli.Path == "" {
		return cli
	}
	cli.SelfTest = &control.SelfTest{Verdict: control.Caution, Summary: result.Summary(), At: result.At, Seconds: result.Seconds}
	switch refusal := result.Refusal(build); {
	case refusal != nil:
		cli.SelfTest.Verdict, cli.SelfTest.Remedy = control.Failed, refusal.Remedy
		cli.Trouble, cli.Problem = new(noticeOf(refusal, p.ID, "")), refusal.Error()
	case len(result.Failed) > 0:
		cli.SelfTest.Remedy.Action = turn.InstallTested
	case result.Finished:
		cli.SelfTest.Verdict = control.Passed
	}
	return cli
}
