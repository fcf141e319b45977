package grok

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"gateway/engine/plumbing/private"
	"gateway/engine/plumbing/tomledit"
	"gateway/engine/turn"
)

// Home is a folder that serves as GROK_HOME for one account. Several gateways
// may share one.
type Home string

// Own returns a path in the part of the home that the CLI knows nothing of.
func (h Home) Own(names ...string) string {
	return filepath.Join(append([]string{string(h), "gateway"}, names...)...)
}

func (h Home) lockPath() string   { return h.Own("lock") }
func (h Home) configPath() string { return filepath.Join(string(h), "config.toml") }

// CredentialPath is the file in which the CLI keeps its sign-in.
func (h Home) CredentialPath() string { return filepath.Join(string(h), "auth.json") }

// SignedIn reports whether there is a credential. The gateway never reads it.
func (h Home) SignedIn() bool {
	_, err := os.Stat(h.CredentialPath())
	return err == nil
}

// SignedOut is the failure for a missing or rejected credential.
func (h Home) SignedOut() *turn.Failure {
	return turn.ErrSignedOut.Saying("Grok is signed out in the gateway's home (%s).", h)
}

// NearlyFull reports whether the home's disk has too little room for a CLI to work.
func (h Home) NearlyFull() bool { return private.NearlyFull(string(h)) }

func (h Home) lock(ctx context.Context) (unlock func(), err error) {
	for _, dir := range []string{string(h), h.Own()} {
		if err := private.MakeDir(dir); err != nil {
			return nil, err
		}
	}
	return private.Lock(ctx, h.lockPath())
}

// editConfig changes config.toml under the home's lock, which the caller holds.
func (h Home) editConfig(edit func(*tomledit.Document)) error {
	before, err := private.ReadFile(h.configPath())
	if err != nil {
		return err
	}
	doc, err := tomledit.Parse(before)
	var after []byte
	if err == nil {
		edit(doc)
		after, err = doc.Bytes()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", h.configPath(), err)
	}
	if bytes.Equal(before, after) {
		return nil
	}
	return private.WriteFile(h.configPath(), after)
}

// unusable reports a fault in the home, whose errors hold only paths.
func (h Home) unusable(err error) *turn.Failure {
	return turn.ErrHomeUnusable.Saying("The gateway cannot prepare its Grok home (%v), so fix that and try again.", err)
}
