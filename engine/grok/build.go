package grok

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"gateway/engine/turn"
)

// A Build tells one CLI from another. The program alone would not, because a launcher
// stays the same file while the release behind it changes.
type Build struct {
	Program File `json:"program"`
	// Behind is the program that a launcher turned into, where the system shows that.
	Behind File `json:"behind,omitzero"`
	// Version is the one that the program reports.
	Version string `json:"version"`
}

// IsTested reports whether the project's own tests run this build. They run on no Mac.
func (b Build) IsTested() bool { return b.Version == TestedVersion && runtime.GOOS == "linux" }

// A File is one state of a file, with links followed.
type File struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
	// Changed is the inode's time, since installers set the time of modification themselves.
	Changed int64 `json:"changed"`
}

// FileAt describes a file as it is now.
func FileAt(path string) File {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil {
		return File{Path: path}
	}
	return File{Path: path, Size: info.Size, Changed: info.Ctim.Nano()}
}

// IsCurrent reports whether the file is still as it was.
func (f File) IsCurrent() bool { return f == FileAt(f.Path) }

// Identify asks a short-lived CLI which build it is.
func (c CLI) Identify(ctx context.Context) (build Build, err error) {
	err = c.ask(ctx, func(_ context.Context, a *Agent) { build = a.build() })
	return build, err
}

// ask puts questions to a short-lived CLI, which opens no session and calls no model.
func (c CLI) ask(ctx context.Context, questions func(context.Context, *Agent)) error {
	ctx, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	w, err := c.Scratch(ctx)
	if err != nil {
		return err
	}
	defer w.Discard()
	a, err := w.startAgent(ctx, Spec{}, "")
	if err != nil {
		return turn.AsFailure(err, turn.ErrCLINoStart)
	}
	defer a.Close()
	questions(ctx, a)
	return ctx.Err()
}

func (a *Agent) build() Build {
	return Build{Program: a.process.program, Behind: a.process.behind(), Version: a.hello.Meta.Version}
}

// behind is the last program on the process's command line, as an interpreter comes before
// its script. It is zero if that is the one that was started, and on a Mac.
func (p *Process) behind() File {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p.pid))
	for _, arg := range slices.Backward(strings.Split(string(line), "\x00")) {
		if arg == p.program.Path {
			break
		}
		if filepath.IsAbs(arg) && isProgram(arg) {
			return FileAt(arg)
		}
	}
	return File{}
}

// A Gate decides whether a CLI may be given a conversation. Its methods may wait for a
// self-test, and their errors are failures.
type Gate interface {
	// Approve is for a process that has said which build it is, and has been told nothing yet.
	Approve(context.Context, Build) error
	// ApproveNext is for whichever build would start now.
	ApproveNext(context.Context) error
}

func (a *Agent) passGate(ctx context.Context) error {
	if gate := a.workspace.cli.Gate; gate != nil {
		return gate.Approve(ctx, a.build())
	}
	return nil
}

// PassGate comes before Print, whose process has its prompt from the start.
func (c CLI) PassGate(ctx context.Context) error {
	if c.Gate != nil {
		return c.Gate.ApproveNext(ctx)
	}
	return nil
}
