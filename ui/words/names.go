package words

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"gateway/engine/control"
)

// Project names a conversation's folder.
func Project(folder string) string { return cmp.Or(strings.TrimSpace(Plain(folder)), "No project") }

// Name tells a conversation from the others in about so many characters: by its
// project, or by its kind if it works for another, and then by its title.
func Name(n control.Name, width int) string {
	lead, title := Shorten(strings.TrimSpace(n.Project), width/2), strings.TrimSpace(Plain(n.Title))
	if n.Kind != "" {
		lead = "↳ " + string(n.Kind)
	}
	if room := width - utf8.RuneCountInString(lead); utf8.RuneCountInString(title) > room {
		title = strings.TrimSpace(string([]rune(title)[:max(room-1, 0)])) + "…"
	}
	if lead == "" || title == "" {
		return cmp.Or(lead, title, "Conversation "+n.ID)
	}
	return lead + ": " + title
}

// Grouped puts each sub-agent and review straight after the conversation that it
// works for, and otherwise keeps the order.
func Grouped[T any](items []T, name func(T) control.Name) []T {
	children, listed := map[string][]T{}, map[string]bool{}
	for _, item := range items {
		listed[name(item).ID] = true
	}
	for _, item := range items {
		parent := name(item).Parent
		if !listed[parent] {
			parent = ""
		}
		children[parent] = append(children[parent], item)
	}
	grouped := make([]T, 0, len(items))
	var visit func(parent string)
	visit = func(parent string) {
		family := children[parent]
		delete(children, parent)
		for _, item := range family {
			grouped = append(grouped, item)
			visit(name(item).ID)
		}
	}
	visit("")
	for _, parent := range slices.Sorted(maps.Keys(children)) { // any that name each other
		visit(parent)
	}
	return grouped
}

// Sessions are a provider's, grouped.
func Sessions(p control.Provider) []control.Session {
	return Grouped(p.Sessions, func(s control.Session) control.Name { return s.Name })
}

// Saved are a provider's saved conversations, grouped.
func Saved(p control.Provider) []control.Saved {
	return Grouped(p.Saved, func(s control.Saved) control.Name { return s.Name })
}

// Size words a history that is to be carried over.
func Size(c control.CarryOver) string { return "about " + control.Abbreviate(c.Tokens) + " tokens" }
