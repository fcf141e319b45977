package grok

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"gateway/engine/plumbing/private"
)

// Latest stands for xAI's newest release, where a version is asked for.
const Latest = "latest"

const (
	npmPackage = "@xai-official/grok"
	// downloadBytes is about what a release weighs. npm reports no progress, so the
	// growth of its cache is measured against this.
	downloadBytes = 50 << 20
	installWait   = 15 * time.Minute
)

// ErrNoNPM reports that there is nothing to install the CLI with.
var ErrNoNPM = errors.New("installing the Grok CLI needs npm, which comes with Node.js; install that from nodejs.org, and try again")

// Progress is how far an installation has got.
type Progress struct {
	Unpacking bool
	// Share is an estimate, from 0 to 1.
	Share float64
}

// Install fetches a release with npm and makes it the gateway's own copy. The old
// copy stays until the new one is whole, and a CLI that is running keeps its own.
func (c CLI) Install(ctx context.Context, release string, show func(Progress)) error {
	npm := ProgramsNamed("npm")
	if len(npm) == 0 {
		return ErrNoNPM
	}
	unlock, err := private.Guard(ctx, c.Installed)
	if errors.Is(err, private.ErrLocked) {
		return errors.New("the Grok CLI is being installed already")
	} else if err != nil {
		return err
	}
	defer unlock()
	ctx, cancel := context.WithTimeout(ctx, installWait)
	defer cancel()
	in := installation{npm: npm[0], dir: c.Installed + ".new"}
	if err := errors.Join(os.RemoveAll(in.dir), private.MakeDir(in.dir)); err != nil {
		return err
	}
	defer os.RemoveAll(in.dir)
	if err := in.download(ctx, release, show); err != nil {
		return err
	}
	show(Progress{Unpacking: true, Share: downloadShare})
	program, err := in.unpack(ctx)
	if err != nil {
		return err
	}
	return os.Rename(program, c.Installed)
}

// downloadShare is the part of the whole that the download counts for.
const downloadShare = 0.8

// An installation works in a folder of its own.
type installation struct{ npm, dir string }

// npmCode is the one part of npm's complaint that is passed on. The rest may quote a
// registry's address, with its password.
var npmCode = regexp.MustCompile(`(?m)^npm (?:error|ERR!) code ([A-Z0-9_]{1,32})$`)

func (in installation) download(ctx context.Context, release string, show func(Progress)) error {
	cache := filepath.Join(in.dir, "cache")
	// The package's install script would write to the user's own ~/.grok.
	cmd := in.command(ctx, in.npm, "install", "--prefix", in.dir, "--cache", cache, "--global=false", "--include=optional",
		"--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error", npmPackage+"@"+release)
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	done := make(chan error)
	go func() { done <- cmd.Run() }()
	for {
		show(Progress{Share: downloadShare * min(float64(sizeOf(cache))/downloadBytes, 1)})
		select {
		case <-time.After(250 * time.Millisecond):
		case err := <-done:
			if code := npmCode.FindSubmatch(complaint.Bytes()); err != nil && code != nil {
				err = errors.New(string(code[1]))
			}
			if err != nil {
				return fmt.Errorf("npm could not fetch the Grok CLI (%w); check the network connection, and try again", err)
			}
			return nil
		}
	}
}

// inflate is for node, which unlike Go has Brotli built in.
const inflate = `const fs = require("fs"), [from, to] = process.argv.slice(1);
require("stream").pipeline(fs.createReadStream(from), require("zlib").createBrotliDecompress(),
	fs.createWriteStream(to, {mode: 0o700}), error => { process.exitCode = error ? 1 : 0 })`

// platformProgram matches the program in a platform's package, wherever the user's npmrc
// has that put.
var platformProgram = regexp.MustCompile(`/` + npmPackage + `-[^/]+/bin/grok(\.br)?$`)

// unpack returns the native program, which comes in a package for this platform alone.
func (in installation) unpack(ctx context.Context) (string, error) {
	var found string
	_ = filepath.WalkDir(filepath.Join(in.dir, "node_modules"), func(path string, _ fs.DirEntry, _ error) error {
		if platformProgram.MatchString(path) {
			found = path
			return fs.SkipAll
		}
		return nil
	})
	switch {
	case filepath.Base(found) == "grok":
		return found, os.Chmod(found, 0o700) //nolint:gosec // it is a program
	case found != "":
		program := filepath.Join(in.dir, "grok")
		if err := in.command(ctx, "/usr/bin/env", "node", "-e", inflate, found, program).Run(); err != nil {
			return "", fmt.Errorf("the Grok CLI could not be unpacked (%w); check the free disk space, and try again", err)
		}
		return program, nil
	case in.offersThisPlatform(): // npm skips an optional package that fails, and reports success
		return "", errors.New("the download of the Grok CLI failed; check the network connection and the free disk space, and try again")
	default:
		return "", errors.New("that release of the Grok CLI has no program for this kind of computer")
	}
}

// offersThisPlatform is false only if the release lists its platforms, and ours is not one.
func (in installation) offersThisPlatform() bool {
	var manifest struct {
		Platforms map[string]string `json:"optionalDependencies"`
	}
	data, _ := os.ReadFile(filepath.Join(in.dir, "node_modules", npmPackage, "package.json"))
	_ = json.Unmarshal(data, &manifest)
	ours := npmPackage + "-" + runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	return len(manifest.Platforms) == 0 || manifest.Platforms[ours] != ""
}

// command has the user's environment, which may name a registry or a proxy.
func (in installation) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = in.dir, append(os.Environ(), "PATH="+pathFor(in.npm)), time.Second
	return cmd
}

func sizeOf(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil // files come and go meanwhile
	})
	return size
}
