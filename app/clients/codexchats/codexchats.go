// Package codexchats finds the chats that Codex has had with other providers, in
// the files where it logs them. It only reads.
package codexchats

import (
	"bufio"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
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

// Find returns the chat whose id starts with a prefix. With no prefix, it is the
// one that was last used in a folder with any provider but the gateway.
func Find(codexHome, folder, prefix string) (Chat, error) {
	logs := slices.DeleteFunc(list(codexHome), func(l log) bool { return !strings.HasPrefix(l.id, strings.ToLower(prefix)) })
	if prefix != "" && slices.ContainsFunc(logs, func(l log) bool { return l.id != logs[0].id }) {
		return Chat{}, fmt.Errorf("several chats have an id that starts with %q; give more of it", prefix)
	}
	folder = private.Resolve(folder)
	for _, l := range logs {
		chat, found := l.read(func(first entry) bool {
			about := first.Payload
			return prefix != "" || private.Resolve(about.Folder) == folder && about.Source.Kind() != '{' && !slices.Contains(ours, about.Provider)
		})
		if found && (prefix != "" || chat.Tokens > 0) {
			return chat, nil
		}
	}
	if prefix != "" {
		return Chat{}, fmt.Errorf("there is no chat %q in %s; /status in Codex shows a chat's id", prefix, codexHome)
	}
	return Chat{}, errors.New("no chat with another provider was found for this folder; run this where the chat was, or give its id")
}

// list returns the logs, the most recently written first.
func list(codexHome string) (logs []log) {
	paths, _ := fs.Glob(os.DirFS(codexHome), "sessions/*/*/*/rollout-*")
	for _, path := range paths {
		path = filepath.Join(codexHome, path)
		if info, err := os.Stat(path); err == nil && logName.MatchString(info.Name()) {
			logs = append(logs, log{path, logName.FindStringSubmatch(info.Name())[1], info.ModTime()})
		}
	}
	slices.SortFunc(logs, func(a, b log) int { return b.written.Compare(a.written) })
	return logs
}

// read goes past a log's first line only if that is wanted.
func (l log) read(wanted func(first entry) bool) (chat Chat, found bool) {
	file, err := os.Open(l.path)
	if err != nil {
		return chat, false
	}
	defer file.Close()
	source := io.Reader(file)
	if strings.HasSuffix(l.path, ".zst") {
		unpacked, _ := zstd.NewReader(file, zstd.WithDecoderConcurrency(1)) // the option is valid
		defer unpacked.Close()
		source = unpacked
	}
	var size measure
	for lines := bufio.NewReader(source); err == nil; {
		var line []byte
		line, err = lines.ReadBytes('\n')
		var e entry
		_ = json.Unmarshal(line, &e, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) // what was read counts
		if !found {
			if found = wanted(e); !found {
				break
			}
			chat = Chat{ID: l.id, Provider: cmp.Or(e.Payload.Provider, "another provider")}
		}
		size.add(e)
	}
	chat.Tokens = cmp.Or(size.reported, size.bytes/4)
	return chat, found
}

// A measure follows a history's size: as the provider last reported it, and in bytes.
type measure struct{ reported, bytes int64 }

func (m *measure) add(e entry) {
	switch p := e.Payload; {
	case e.Type == "compacted":
		*m = measure{bytes: 4} // not empty, even if nothing follows
	case p.Type == "token_count":
		m.reported = cmp.Or(p.Info.Last.Total, m.reported)
	case e.Type == "response_item" && p.Role != "developer":
		m.bytes += int64(len(p.Content) + len(p.Output) + len(p.Arguments) + len(p.Input))
	}
}
