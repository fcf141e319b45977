package ended

import (
	"bytes"
	"encoding/json/v2"
	"time"

	"gateway/engine/turn"
)

// The limits of the store.
const (
	Retention  = 7 * 24 * time.Hour
	MaxEntries = 20_000
	// SuspectAge is too old to believe: more likely the clock jumped.
	SuspectAge = 10 * Retention
)

const version = 1

// Running is the reason of a conversation that has not ended yet.
const Running turn.Reason = "live"

// records is the content of the file.
type records struct {
	Version int           `json:"version"`
	Seq     int64         `json:"seq"`
	Entries map[Key]entry `json:"entries"`
}

// A Record is what is known of one conversation. The zero value is no record.
type Record struct {
	Reason turn.Reason `json:"reason"`
	// Resumable is set unless the conversation ran under strict rules.
	Resumable bool `json:"resumable,omitzero"`
	// Carried is a hash of the message for which its history was last carried
	// over, or was forgotten.
	Carried [16]byte `json:"carried,omitzero"`
}

type entry struct {
	At     int64 `json:"at"` // Unix milliseconds
	Record `json:",embed"`
	Seq    int64 `json:"seq"`
	Owner  owner `json:"owner,omitzero"` // of a running entry
}

// parse takes nil for a file that does not exist.
func parse(data []byte) (*records, error) {
	if data == nil {
		return &records{Version: version, Entries: map[Key]entry{}}, nil
	}
	r := new(records)
	if json.Unmarshal(data, r) != nil || r.Version != version || r.Entries == nil {
		return nil, ErrCorrupt
	}
	for _, e := range r.Entries {
		if e.Reason == "" || e.At == 0 {
			return nil, ErrCorrupt
		}
		r.Seq = max(r.Seq, e.Seq)
	}
	return r, nil
}

func (r *records) encode() ([]byte, error) {
	// Growing by steps would allocate a full store several times over.
	const roomPerEntry = 180
	buffer := bytes.NewBuffer(make([]byte, 0, roomPerEntry*len(r.Entries)))
	err := json.MarshalWrite(buffer, r)
	return buffer.Bytes(), err
}

func (r *records) put(key Key, record Record, by owner, now time.Time) {
	r.Seq++
	r.Entries[key] = entry{At: now.UnixMilli(), Record: record, Seq: r.Seq, Owner: by}
}

func (r *records) remove(key Key) {
	r.Seq++
	delete(r.Entries, key)
}

// tidy applies the rules for orphans, clocks and retention, in that order.
func (r *records) tidy(now time.Time, running func(owner) bool) {
	for key, e := range r.Entries {
		switch age := now.Sub(time.UnixMilli(e.At)); {
		case e.Reason == Running && !running(e.Owner):
			e.Reason = turn.SessionLost
			r.put(key, e.Record, "", now)
		case age < 0:
			r.put(key, e.Record, e.Owner, now)
		case e.Reason == Running: // it never expires
		case age > SuspectAge:
			r.put(key, e.Record, "", now)
		case age > Retention:
			r.remove(key)
		}
	}
}

// ended lists the ids of the conversations that are not running.
func (r *records) ended() map[string]bool {
	ids := make(map[string]bool, len(r.Entries))
	for key, e := range r.Entries {
		if e.Reason != Running {
			ids[key.ID()] = true
		}
	}
	return ids
}

// except lists the keys that have none of some ids.
func (r *records) except(ids []string) (keys []Key) {
	skip := make(map[string]bool, len(ids))
	for _, id := range ids {
		skip[id] = true
	}
	for key := range r.Entries {
		if !skip[key.ID()] {
			keys = append(keys, key)
		}
	}
	return keys
}
