// Package toolhost offers a caller's tools to the Grok CLI: the catalog with
// its aliases, and the loopback MCP endpoint that holds each call open until
// the caller has run it.
package toolhost

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gateway/engine/turn"
)

// ServerName is our MCP server's name, and Prefix is what Grok puts before
// the names of its tools.
const (
	ServerName = "gateway"
	Prefix     = ServerName + "__"
)

// MaxBatch is far above the calls that a model makes in one step.
const MaxBatch = 1024

// maxName keeps a prefixed name within the 64 bytes that older CLIs allow.
const maxName = 64 - len(Prefix)

const (
	noParameters       = `{"type":"object","properties":{}}`
	freeformParameters = `{"type":"object","properties":{"input":{"type":"string"}},"required":["input"]}`
)

// An Entry is a tool under the name that Grok knows it by, without Prefix.
type Entry struct {
	turn.Tool
	Alias string
}

// Schema is the JSON schema of the entry's input.
func (e Entry) Schema() string {
	if e.Freeform {
		return freeformParameters
	}
	return cmp.Or(e.Parameters, noParameters)
}

// Help describes the entry to the model.
func (e Entry) Help() string {
	help := e.Description
	if e.Freeform {
		help += "\nHere that text goes in the JSON string `input`."
	}
	if e.Grammar != "" {
		help += " Its grammar:\n" + e.Grammar
	}
	return strings.TrimSpace(help)
}

// A Catalog is a fixed set of tools.
type Catalog struct {
	Entries []Entry
	// Recalls is set when the gateway's own tool is offered beside them.
	Recalls bool
	byAlias map[string]int
}

// Recall is the gateway's own tool, which gives back what was cleared. A caller's tool of
// that name keeps it, and the two are told apart by their input.
const Recall = "recall"

var recallEntry = Entry{Alias: Recall, Name: Recall,
	Description: "Gives back the text that a placeholder stands for. Nothing is run again.",
	Parameters:  `{"type":"object","properties":{"id":{"type":"string"}},"required":["id"]}`,
}

// All are the tools that the CLI is given.
func (c *Catalog) All() []Entry {
	if _, taken := c.Find(Recall); taken || !c.Recalls {
		return c.Entries
	}
	return append(slices.Clip(c.Entries), recallEntry)
}

// NewCatalog names each tool. A tool keeps its own name where Grok can call
// that, and tools outside a namespace choose first. The order of the list
// plays no part, so that a name cannot pass to another tool when it changes.
func NewCatalog(tools []turn.Tool) *Catalog {
	c := &Catalog{Entries: make([]Entry, len(tools)), byAlias: make(map[string]int, len(tools))}
	claim := func(i int, alias string) {
		if _, taken := c.byAlias[alias]; !taken && c.Entries[i].Alias == "" {
			c.Entries[i], c.byAlias[alias] = Entry{Tool: tools[i], Alias: alias}, i
		}
	}
	order := make([]int, len(tools))
	for i, t := range tools {
		order[i] = i
		if t.Namespace == "" && callable(t.Name) {
			claim(i, t.Name)
		}
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(tools[a].Namespace, tools[b].Namespace), cmp.Compare(tools[a].Name, tools[b].Name))
	})
	for _, i := range order {
		t := tools[i]
		// An MCP server's namespace (mcp__name) is never callable, so a server
		// that connects late cannot take a name from another tool.
		if callable(t.Namespace) && callable(t.Name) {
			claim(i, t.Name)
		}
		for attempt := 0; c.Entries[i].Alias == ""; attempt++ {
			claim(i, alias(t.ToolName, attempt))
		}
	}
	return c
}

// Find returns the entry with an alias.
func (c *Catalog) Find(alias string) (Entry, bool) {
	i, ok := c.byAlias[alias]
	if !ok {
		return Entry{}, false
	}
	return c.Entries[i], true
}

// Allowed is the one rule for letting a call through to the caller: it must name a
// tool that was offered, and that the request's choice allows.
func (c *Catalog) Allowed(name string, choice turn.Choice) (Entry, bool) {
	entry, ok := c.Meant(name)
	return entry, ok && choice.Allows(entry.ToolName)
}

// Meant finds the entry behind a name that the model wrote without its prefix,
// or with another provider's form of it.
func (c *Catalog) Meant(name string) (Entry, bool) {
	return c.Find(wrongPrefix.ReplaceAllString(name, ""))
}

var (
	wrongPrefix = regexp.MustCompile(`^(?:functions\.)?(?:(?:mcp__)?` + ServerName + `(?:__|[_.:/]))?`)
	safeName    = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)
	unsafeRun   = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

// callable reports whether the CLI can reach a tool of this name. It lists the
// others without complaint and never calls them.
func callable(name string) bool {
	return len(name) <= maxName && safeName.MatchString(name) && !strings.Contains(name, "__")
}

// alias keeps what it can of the name, and ends in a hash of all of it.
func alias(name turn.ToolName, attempt int) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %d", name.Namespace, name.Name, attempt))
	suffix := fmt.Sprintf("_%x", sum[:3])
	readable := unsafeRun.ReplaceAllString(name.Namespace+"_"+name.Name, "_")
	readable = readable[max(0, len(readable)+len(suffix)-maxName):]
	return cmp.Or(strings.Trim(readable, "_"), "tool") + suffix
}
