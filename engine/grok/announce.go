package grok

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"

	"gateway/engine/grok/toolhost"
)

// The CLI orders the model to search before it calls a tool, whenever its list differs
// from the one in this file. That would cost a model call each time the model obeyed.
const announcedFile = "announcement_state.json"

// noDescription is the CLI's hash for a server that has none.
const noDescription uint64 = 12161962213042174405

// markAnnounced must come before the session is resumed. If it fails, or a release hashes
// in another way, the model only gets the reminder.
func (a *Agent) markAnnounced() {
	history := a.workspace.cli.Home.historyPath(a.workspace.id, a.session)
	if history == "" {
		return
	}
	var names []string
	for _, e := range a.Host.All() {
		names = append(names, e.Alias)
	}
	server := ""
	if len(names) > 0 {
		server = fmt.Sprintf(`%q:{"tool_count":%d,"description_hash":%d,"tool_names_hash":%d}`, toolhost.ServerName, len(names), noDescription, hashNames(names))
	}
	state := `{"mcp_server_fingerprints":{` + server + `},"announced_skill_names":[],"announced_failed_servers":{}}`
	_ = os.WriteFile(filepath.Join(filepath.Dir(history), announcedFile), []byte(state), 0o600)
}

// hashNames is FNV-1a over a sorted list, as Rust feeds one to a hasher.
func hashNames(names []string) uint64 {
	data := binary.LittleEndian.AppendUint64(nil, uint64(len(names)))
	for _, name := range slices.Sorted(slices.Values(names)) {
		data = append(append(data, name...), 0xFF)
	}
	hash := fnv.New64a()
	_, _ = hash.Write(data)
	return hash.Sum64()
}

// errNotReopened reports a new session that was closed, and did not come back.
var errNotReopened = errors.New("the new session could not be reopened")

// reopenAnnounced closes a new session and resumes it, since only that reads the file.
func (a *Agent) reopenAnnounced(ctx context.Context, spec Spec, params openParams) (session opened, err error) {
	if err = a.awaitTools(ctx); err != nil { // or else its word that it is ready would come late
		return session, err
	}
	if err = a.Flush(ctx); err == nil {
		spec.Resume, spec.Reinstruct = a.session, true
		session, err = a.reopen(ctx, spec, params)
	}
	if err != nil {
		return session, errNotReopened
	}
	return session, nil
}
