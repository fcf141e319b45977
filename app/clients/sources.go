package clients

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"

	"gateway/engine/plumbing/private"
)

// A source is a client's settings, with the name of the place that they came from.
type source struct {
	object
	name string
}

// readSources returns the settings in those files that exist and that the client could
// open too, in order. Its error names a file that could not be understood.
func readSources(ctx context.Context, paths ...string) ([]source, error) {
	return readExpanded(ctx, func(data []byte, _ string) []byte { return data }, paths...)
}

// readExpanded is readSources for a client that rewrites a file's text before parsing it.
func readExpanded(ctx context.Context, expand func(data []byte, folder string) []byte, paths ...string) (sources []source, err error) {
	for _, path := range paths {
		data, failure := private.ReadFile(path)
		if data != nil && strings.HasSuffix(path, ".plist") {
			var converted string
			converted, _, failure = ask(ctx, "/usr/bin/plutil", Launch{Args: []string{"-convert", "json", "-o", "-", path}})
			data = []byte(converted)
		}
		settings, broken := parseObject(expand(data, filepath.Dir(path)))
		switch failure = errors.Join(failure, broken); {
		case errors.Is(failure, fs.ErrPermission), errors.Is(failure, private.ErrNotRegular):
		case failure != nil:
			err = fmt.Errorf("there is no telling where %s sends requests: %w", path, failure)
		case data != nil:
			sources = append(sources, source{settings, path})
		}
	}
	return sources, err
}

// managedFolder is where an administrator keeps a client's settings on this system.
func managedFolder(onLinux, onMac string) string {
	if runtime.GOOS == "darwin" {
		return filepath.Join("/Library/Application Support", onMac)
	}
	return filepath.Join("/etc", onLinux)
}

// managedProfiles are the files in which macOS keeps a configuration profile's settings:
// the device's, and then the user's, which outranks it.
func managedProfiles(domain string) []string {
	if runtime.GOOS != "darwin" {
		return nil
	}
	const folder = "/Library/Managed Preferences"
	paths := []string{filepath.Join(folder, domain+".plist")}
	if me, err := user.Current(); err == nil {
		paths = append(paths, filepath.Join(folder, me.Username, domain+".plist"))
	}
	return paths
}

// overruled reports a key of an administrator's that outranks what a launch can set.
func overruled(by source, key string) error {
	return fmt.Errorf("%s sets %s, which outranks the gateway's settings and would keep the requests from Grok, so nothing was started; "+
		"ask whoever manages this computer", by.name, key)
}
