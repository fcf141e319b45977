package selfcheck

import (
	"encoding/json/v2"
	"os"
	"path/filepath"
	"slices"

	"gateway/engine/grok"
	"gateway/engine/plumbing/private"
)

// A Subject is what a result holds for. The gateway is part of it because a newer one
// may know how to tame a CLI that an older one could not.
type Subject struct {
	// Release is set for a script, which stays the same file while the CLI behind it changes.
	Release string `json:"release"`
	Program File   `json:"program"`
	Gateway File   `json:"gateway"`
}

// A File is one state of a file, with links followed.
type File struct {
	Path     string `json:"path"`
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"`
}

// Identify describes a program as it is now, given the release that it last reported.
func Identify(program, release string) Subject {
	if grok.IsNative(program) {
		release = ""
	}
	gateway, _ := os.Executable()
	return Subject{Release: release, Program: fileAt(program), Gateway: fileAt(gateway)}
}

func fileAt(path string) File {
	f := File{Path: path}
	if info, err := os.Stat(path); err == nil {
		f.Size, f.Modified = info.Size(), info.ModTime().UnixNano()
	}
	return f
}

// A Cache is the folder in which the latest results are kept. Losing one only costs
// another run.
type Cache string

const maxCached = 8

type cached struct {
	Subject Subject `json:"subject"`
	Result  Result  `json:"result"`
}

func (c Cache) path() string { return filepath.Join(string(c), "self-tests.json") }

func (c Cache) read() (all []cached) {
	if data, err := os.ReadFile(c.path()); err != nil || json.Unmarshal(data, &all) != nil {
		return nil
	}
	return all
}

// Get returns the result for a subject, if there is one.
func (c Cache) Get(subject Subject) (Result, bool) {
	for _, entry := range c.read() {
		if entry.Subject == subject {
			return entry.Result, true
		}
	}
	return Result{}, false
}

// Put keeps a result, unless the run was cut short with nothing settled.
func (c Cache) Put(subject Subject, result Result) {
	if !result.Settled() {
		return
	}
	others := slices.DeleteFunc(c.read(), func(entry cached) bool { return entry.Subject == subject })
	if data, err := json.Marshal(slices.Insert(others[:min(len(others), maxCached-1)], 0, cached{subject, result})); err == nil {
		_ = private.WriteFileQuickly(c.path(), data)
	}
}
