package toolhost

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gateway/engine/turn"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	os.Exit(m.Run())
}

func tool(namespace, name string) turn.Tool {
	return turn.Tool{Namespace: namespace, Name: name}
}

func TestOnlyNamesThatGrokCannotCallChange(t *testing.T) {
	cases := []struct {
		tool turn.Tool
		want string
	}{
		{tool("goals", "exec"), `goals_exec_[0-9a-f]{6}`},
		{tool("", "exec"), `exec`},
		{tool("goals", "get-goal"), `get-goal`},
		{tool("mcp__a", "b"), `mcp_a_b_[0-9a-f]{6}`},
		{tool("", "a.b"), `a_b_[0-9a-f]{6}`},
		{tool("", "a/b"), `a_b_[0-9a-f]{6}`},
		{tool("", "_x"), `x_[0-9a-f]{6}`},
		{tool("", "日本"), `tool_[0-9a-f]{6}`},
		{tool("", strings.Repeat("n", 80)), `n{48}_[0-9a-f]{6}`},
	}
	var tools []turn.Tool
	for _, c := range cases {
		tools = append(tools, c.tool)
	}
	for i, e := range NewCatalog(tools).Entries {
		if !regexp.MustCompile(`^` + cases[i].want + `$`).MatchString(e.Alias) {
			t.Errorf("%v is called %q", e.ToolName, e.Alias)
		}
	}
}

func TestAToolNamedLikeAnotherToolsAliasKeepsItsName(t *testing.T) {
	odd := tool("", "a.b")
	name := NewCatalog([]turn.Tool{odd}).Entries[0].Alias
	entries := NewCatalog([]turn.Tool{odd, tool("", name)}).Entries
	if entries[0].Alias == name || entries[1].Alias != name {
		t.Errorf("got %q and %q", entries[0].Alias, entries[1].Alias)
	}
}

func TestAliasesAreCallableUniqueReversibleAndStable(t *testing.T) {
	reachable := regexp.MustCompile(`^gateway__[A-Za-z0-9-]+(_[A-Za-z0-9-]+)*_?$`)
	name := rapid.OneOf(rapid.StringMatching(`[ab]`), rapid.StringMatching(`[ab_. é-]{1,6}`), rapid.StringMatching(`[a_]{50,90}`), rapid.String())
	anyTool := rapid.Custom(func(t *rapid.T) turn.Tool {
		return tool(rapid.OneOf(rapid.Just(""), name).Draw(t, "namespace"), name.Draw(t, "name"))
	})
	rapid.Check(t, func(t *rapid.T) {
		tools := rapid.SliceOfNDistinct(anyTool, 1, 30, func(t turn.Tool) turn.ToolName { return t.ToolName }).Draw(t, "tools")
		catalog := NewCatalog(tools)
		// The same tools in another order, and a server that connected late.
		later := NewCatalog(append(rapid.Permutation(tools).Draw(t, "shuffled"), tool("mcp__late", tools[0].Name)))
		for i, e := range catalog.Entries {
			if full := Prefix + e.Alias; len(full) > 64 || !reachable.MatchString(full) {
				t.Fatalf("%q is not callable", full)
			}
			for _, c := range []*Catalog{catalog, later} {
				if found, _ := c.Find(e.Alias); found.Tool != tools[i] {
					t.Fatalf("%q leads to %q, not %q", e.Alias, found.ToolName, tools[i].ToolName)
				}
			}
		}
	})
}
