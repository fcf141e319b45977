package codexchats

import (
	"cmp"
	"slices"
)

// An Ancestor is a chat that another one goes on from.
type Ancestor struct {
	ID string
	// TokensSince is an estimate of what has been added to its history.
	TokensSince int64
}

// maxAncestors ends a walk through logs that name each other.
const maxAncestors = 32

// trace follows a chat's forks back, as far as a compaction: that keeps nothing of them.
func (all logs) trace(c content) Chat {
	chat := Chat{ID: c.id, Provider: cmp.Or(c.provider, string(Elsewhere)), Tokens: c.tokens(), Lineage: []Ancestor{{ID: c.id}}}
	// Until a fork has had a reply, its log may not show the size of what it inherited.
	inherits := c.partial && c.reported == 0
	for since := int64(0); c.parent != "" && !c.compacted && len(chat.Lineage) <= maxAncestors; {
		parent, _ := all.read(c.parent) // the gateway may hold a chat whose log was archived
		if c.partial {
			since += c.bytes
		} else {
			since += max(c.bytes-parent.bytes, 0)
		}
		if inherits {
			chat.Tokens, inherits = chat.Tokens+parent.tokens(), parent.partial && parent.reported == 0
		}
		chat.Lineage, c = append(chat.Lineage, Ancestor{c.parent, since / bytesPerToken}), parent
	}
	return chat
}

func (all logs) read(id string) (c content, found bool) {
	if i := slices.IndexFunc(all, func(l log) bool { return l.id == id }); i >= 0 {
		return all[i].read(func(entry) bool { return true })
	}
	return c, false
}
