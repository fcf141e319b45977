// Package codexchats finds the chats that Codex has had, and those that they were forked
// from, in the files where it logs them. It only reads.
package codexchats

import (
	"bufio"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"gateway/engine/plumbing/private"
)

// A Chat is one of Codex's threads.
type Chat struct {
	ID, Provider string
	// Tokens is an estimate of the history's size.
	Tokens int64
	// Lineage is the chat itself, and then those whose history it goes on from, nearest first.
	Lineage []Ancestor
}

// An entry is what we read of one line of a log.
type entry struct {
	Type    string `json:"type"`
	Payload struct {
		Type string `json:"type"`
		Role string `json:"role"`
		// The first line has these. A sub-agent's source is an object.
		ID       string         `json:"id"`
		Folder   string         `json:"cwd"`
		Provider string         `json:"model_provider"`
		Source   jsontext.Value `json:"source"`
		Parent   string         `json:"forked_from_id"`
		// Base is there when a fork's log leaves its parent's lines out.
		Base jsontext.Value `json:"history_base"`

		Content   jsontext.Value `json:"content"`
		Output    jsontext.Value `json:"output"`
		Arguments jsontext.Value `json:"arguments"`
		Input     jsontext.Value `json:"input"`
		Info      struct {
			Last struct {
				Total int64 `json:"total_tokens"`
			} `json:"last_token_usage"`
		} `json:"info"`
	} `json:"payload"`
}

var (
	logName = regexp.MustCompile(`^rollout-.*-([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\.jsonl(?:\.zst)?$`)
	// ours are the ids that set-up gives the gateway.
	ours = []string{"grok", "grok-gateway"}
)

type log struct {
	path, id string
	written  time.Time
}

type logs []log

// A content is what one log holds.
type content struct {
	id, provider, parent string
	// partial is set when it has only what came after the fork.
	partial bool
	measure
}

// A Side is who a chat is with.
type Side string

// The sides, as a message names them.
const (
	Grok      Side = "Grok"
	Elsewhere Side = "another provider"
)

func sideOf(provider string) Side {
	if slices.Contains(ours, provider) {
		return Grok
	}
	return Elsewhere
}

// Find returns the chat on one side whose id starts with a prefix. With no prefix, it is
// the one that was last used in a folder.
func Find(codexHome, folder, prefix string, side Side) (Chat, error) {
	all := list(codexHome)
	if prefix != "" {
		return all.named(codexHome, prefix, side)
	}
	folder = private.Resolve(folder)
	for _, l := range all {
		c, found := l.read(func(first entry) bool {
			about := first.Payload
			return private.Resolve(about.Folder) == folder && about.Source.Kind() != '{' && sideOf(about.Provider) == side
		})
		if found && c.tokens() > 0 {
			return all.trace(c), nil
		}
	}
	return Chat{}, fmt.Errorf("no chat with %s was found for this folder; run this where the chat was, or give its id", side)
}

func (all logs) named(codexHome, prefix string, side Side) (Chat, error) {
	matches := slices.DeleteFunc(slices.Clone(all), func(l log) bool { return !strings.HasPrefix(l.id, strings.ToLower(prefix)) })
	if slices.ContainsFunc(matches, func(l log) bool { return l.id != matches[0].id }) {
		return Chat{}, fmt.Errorf("several chats have an id that starts with %q; give more of it", prefix)
	}
	for _, l := range matches {
		switch c, found := all.read(l.id); {
		case found && side == Grok && sideOf(c.provider) != Grok:
			return Chat{}, fmt.Errorf("chat %s is not with Grok, so there is nothing to hand back", c.id)
		case found:
			return all.trace(c), nil
		}
	}
	return Chat{}, fmt.Errorf("there is no chat %q in %s; /status in Codex shows a chat's id", prefix, codexHome)
}

// list returns the logs, the most recently written first.
func list(codexHome string) (all logs) {
	paths, _ := fs.Glob(os.DirFS(codexHome), "sessions/*/*/*/rollout-*")
	for _, path := range paths {
		path = filepath.Join(codexHome, path)
		if info, err := os.Stat(path); err == nil && logName.MatchString(info.Name()) {
			all = append(all, log{path, logName.FindStringSubmatch(info.Name())[1], info.ModTime()})
		}
	}
	slices.SortFunc(all, func(a, b log) int { return b.written.Compare(a.written) })
	return all
}

// read goes past a log's first line only if that is wanted.
func (l log) read(wanted func(first entry) bool) (c content, found bool) {
	file, err := os.Open(l.path)
	if err != nil {
		return c, false
	}
	defer file.Close()
	source := io.Reader(file)
	if strings.HasSuffix(l.path, ".zst") {
		unpacked, _ := zstd.NewReader(file, zstd.WithDecoderConcurrency(1)) // the option is valid
		defer unpacked.Close()
		source = unpacked
	}
	for lines := bufio.NewReader(source); err == nil; {
		var line []byte
		line, err = lines.ReadBytes('\n')
		var e entry
		_ = json.Unmarshal(line, &e, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) // what was read counts
		if !found {
			if found = wanted(e); !found {
				break
			}
			c = content{id: l.id, provider: e.Payload.Provider, parent: e.Payload.Parent, partial: e.Payload.Base.Kind() == '{'}
		}
		c.add(e)
	}
	return c, found
}

// A measure follows a history's size: as the provider last reported it, and in bytes.
type measure struct {
	reported, bytes int64
	compacted       bool
}

func (m *measure) tokens() int64 { return cmp.Or(m.reported, m.bytes/bytesPerToken) }

const bytesPerToken = 4

func (m *measure) add(e entry) {
	switch p := e.Payload; {
	case e.Type == "compacted":
		*m = measure{bytes: bytesPerToken, compacted: true} // not empty, even if nothing follows
	case p.Type == "token_count":
		m.reported = cmp.Or(p.Info.Last.Total, m.reported)
	case e.Type == "response_item" && p.Role != "developer":
		m.bytes += int64(len(p.Content) + len(p.Output) + len(p.Arguments) + len(p.Input))
	}
}
