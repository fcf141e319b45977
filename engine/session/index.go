package session

import (
	"slices"
	"sync"

	"gateway/engine/continuity"
)

// maxAlike bounds the conversations that are kept under one key. A batch can leave thousands.
const maxAlike = 16

// An index finds the conversations that we named by their keys, however many are saved.
// It may name one that has since been deleted.
type index struct {
	mu    sync.Mutex
	keys  map[string]continuity.Keys
	byKey map[continuity.Digest][]string // oldest first, and perhaps outdated
}

func newIndex() *index {
	return &index{keys: map[string]continuity.Keys{}, byKey: map[continuity.Digest][]string{}}
}

// put replaces a conversation's keys.
func (x *index) put(name string, keys continuity.Keys) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.drop(name, keys)
	x.keys[name] = keys
	for _, key := range slices.Concat(keys.Latest, keys.Earlier) {
		if names := x.byKey[key]; !slices.Contains(names, name) {
			if len(names) == maxAlike {
				names = slices.Delete(names, 1, 2)
			}
			x.byKey[key] = append(names, name)
		}
	}
}

// drop takes a conversation from under its keys, but for those that it keeps. It needs mu.
func (x *index) drop(name string, kept continuity.Keys) {
	was := x.keys[name]
	for _, key := range slices.Concat(was.Latest, was.Earlier) {
		if slices.Contains(kept.Latest, key) || slices.Contains(kept.Earlier, key) {
			continue
		}
		if x.byKey[key] = slices.DeleteFunc(x.byKey[key], func(other string) bool { return other == name }); len(x.byKey[key]) == 0 {
			delete(x.byKey, key)
		}
	}
	delete(x.keys, name)
}

func (x *index) remove(name string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.drop(name, continuity.Keys{})
}

func (x *index) has(name string) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	_, ok := x.keys[name]
	return ok
}

// find returns those that stand at a key, the ones with the same tools first and else the
// newest. Those that have gone past it come oldest first, since a fork of a fork grows.
func (x *index) find(key, tools continuity.Digest) (at, past []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	var otherTools []string
	for _, name := range x.byKey[key] {
		switch keys := x.keys[name]; {
		case !slices.Contains(keys.Latest, key):
			past = append(past, name)
		case keys.Tools == tools:
			at = slices.Insert(at, 0, name)
		default:
			otherTools = slices.Insert(otherTools, 0, name)
		}
	}
	return append(at, otherTools...), past
}
