package codexsetup

import (
	"net/url"
	"path/filepath"
	"strings"

	"gateway/engine/plumbing/private"
)

// Codex sends even loopback requests to a proxy that its environment names. It
// also reads variables from this file, where one line of ours exempts the gateway.
const (
	envName = ".env"
	envMark = " # added by Grok Gateway, to keep its token from proxies"
)

// An envEdit is what undo must know besides which line is ours.
type envEdit struct {
	Created bool `json:"created"`
	// Newline is what we added to a last line that had none.
	Newline string `json:"newline"`
}

// An envFile is a home's .env, with our line taken out.
type envFile struct {
	envEdit
	path, theirs string
	ours         string // the line, or "" when it has none
}

func (r *record) loadEnv(home string) (*envFile, error) {
	edit, known := r.Envs[home]
	f := &envFile{envEdit: edit, path: filepath.Join(home, envName)}
	data, err := private.ReadFile(f.path)
	oursIsLast := false
	for line := range strings.Lines(string(data)) {
		if oursIsLast = strings.HasSuffix(strings.TrimSpace(line), envMark); oursIsLast {
			f.ours = line
		} else {
			f.theirs += line
		}
	}
	if oursIsLast {
		f.theirs = strings.TrimSuffix(f.theirs, f.Newline)
	}
	recordLost := !known && f.ours != ""
	f.Created, f.Newline = f.Created || data == nil || recordLost, ""
	return f, err
}

// exempting returns the file with our line at its end. The line adds to both
// spellings of the variable, whether the shell or this file has set them.
func (f *envFile) exempting(endpoint string) []byte {
	newline := "\n"
	if strings.Contains(f.theirs, "\r\n") {
		newline = "\r\n"
	}
	if f.theirs != "" && !strings.HasSuffix(f.theirs, "\n") {
		f.Newline = newline
	}
	return []byte(f.theirs + f.Newline + exemption(endpoint) + newline)
}

func exemption(endpoint string) string {
	host := ""
	if address, err := url.Parse(endpoint); err == nil {
		host = address.Hostname()
	}
	return `NO_PROXY="${NO_PROXY},${no_proxy},` + host + `"` + envMark
}

func (f *envFile) undo() error { return putBack(f.path, []byte(f.theirs), f.Created) }
