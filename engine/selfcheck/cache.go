package selfcheck

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"gateway/engine/grok"
	"gateway/engine/plumbing/private"
)

// edition is raised whenever the test learns to see more, so that older passes lapse.
const edition = 4

// A subject is what a result holds for. The gateway is part of it because a newer one
// may know how to tame a CLI that an older one could not.
type subject struct {
	Edition int        `json:"edition"`
	CLI     grok.Build `json:"cli"`
	Gateway grok.File  `json:"gateway"`
}

// gateway is looked at only once, since an upgrade replaces the file while we run on.
var gateway = sync.OnceValue(func() grok.File {
	path, _ := os.Executable()
	return grok.FileAt(path)
})

func subjectOf(build grok.Build) subject { return subject{edition, build, gateway()} }

// A Cache is the folder in which the latest results are kept. Losing one only costs
// another run.
type Cache string

const maxCached = 8

type cached struct {
	Subject subject `json:"subject"`
	Result  Result  `json:"result"`
}

func (c Cache) path() string { return filepath.Join(string(c), "self-tests.json") }

func (c Cache) read() []cached { return private.ReadCache[[]cached](c.path()) }

// Get returns the result for a build, or the zero Result.
func (c Cache) Get(build grok.Build) Result {
	wanted := subjectOf(build)
	for _, entry := range c.read() {
		if entry.Subject == wanted {
			return entry.Result
		}
	}
	return Result{}
}

// Put keeps a result, unless the run was cut short with nothing settled.
func (c Cache) Put(build grok.Build, result Result) {
	if !result.Settled() {
		return
	}
	subject := subjectOf(build)
	others := slices.DeleteFunc(c.read(), func(entry cached) bool { return entry.Subject == subject })
	private.WriteCache(c.path(), slices.Insert(others[:min(len(others), maxCached-1)], 0, cached{subject, result}))
}
