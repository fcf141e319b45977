package grok

import (
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"regexp"
	"slices"
	"strings"

	"gateway/engine/grok/acp"
	"gateway/engine/grok/toolhost"
)

// errOwnTool reports that the CLI advertised or ran a tool that is not ours.
var errOwnTool = errors.New("the CLI has a tool that the gateway did not offer")

// isOurs reports whether the CLI may hold a tool of this name.
func isOurs(name string) bool {
	return name == SearchTool || name == UseTool || strings.HasPrefix(name, toolhost.Prefix)
}

// OnlyOurs reports whether the CLI may hold every one of these tools.
func OnlyOurs(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !isOurs(name) })
}

func (a *Agent) checkAdvertised(params jsontext.Value) error {
	var in struct {
		Update struct {
			Meta struct {
				Tools []string `json:"tools"`
			} `json:"_meta"`
		} `json:"update"`
	}
	if err := acp.Decode(params, &in); err != nil {
		return err
	}
	if !OnlyOurs(in.Update.Meta.Tools) {
		return errOwnTool
	}
	a.advertised = a.advertised || in.Update.Meta.Tools != nil
	return nil
}

// toolCall is a call as updates and permission requests describe it.
type toolCall struct {
	Kind    string         `json:"sessionUpdate"`
	ID      string         `json:"toolCallId"`
	Title   string         `json:"title"`
	Status  string         `json:"status"`
	Input   jsontext.Value `json:"rawInput"`
	Output  jsontext.Value `json:"rawOutput"`
	Content jsontext.Value `json:"content"`
	Meta    struct {
		Backend bool `json:"backend"` // xAI runs it
		Tool    struct {
			Name string `json:"name"`
		} `json:"x.ai/tool"`
	} `json:"_meta"`
}

// A use is the input of use_tool.
type use struct {
	Variant string         `json:"variant"`
	Name    string         `json:"tool_name"`
	Input   jsontext.Value `json:"tool_input"`
}

// tool names the built-in or MCP tool that the call goes to. The model writes
// the input, so a "variant" in it counts only where nothing else names a tool.
func (c toolCall) tool() (string, use) {
	var input use
	_ = acp.Decode(c.Input, &input) // any shape can come from the model
	name := cmp.Or(c.Meta.Tool.Name, c.Title)
	if c.Meta.Tool.Name == "" && !slices.Contains(nativeTools, name) {
		switch input.Variant {
		case "UseTool", "MCPTool":
			name = UseTool
		case "SearchTool":
			name = SearchTool
		}
	}
	return name, input
}

// completedBy fills in what ACP lets a later mention of a call leave out.
func (c toolCall) completedBy(earlier toolCall) toolCall {
	c.Title, c.Meta = cmp.Or(c.Title, earlier.Title), cmp.Or(c.Meta, earlier.Meta)
	if c.Input == nil {
		c.Input = earlier.Input
	}
	return c
}

func (c toolCall) isSearch() bool {
	name, _ := c.tool()
	return name == SearchTool
}

// toolWatch follows calls to see that none but ours ever runs.
type toolWatch map[string]callStatus

// callStatus is what is known of one call.
type callStatus uint8

const (
	harmless  callStatus = iota + 1 // ours
	searching                       // a web search that is allowed, and under way
	denied                          // it asked, and will be told no
	unknown                         // not ours, and perhaps not the CLI's either
	native                          // one that the CLI is preparing to run
)

var unknownTool = regexp.MustCompile(`(?i)tool not found|unknown tool|tool that doesn't exist`)

// see reports false once a call that is not ours has run.
func (w *toolWatch) see(c toolCall) bool {
	was := (*w)[c.ID]
	if was == 0 { // naming the tool decodes its input, so only a new call is asked
		if name, _ := c.tool(); isOurs(name) || name == "" && c.Kind != "tool_call" {
			was = harmless
		}
	}
	switch {
	case was == harmless:
		w.set(c.ID, harmless)
	case c.Status == "in_progress" || c.Status == "completed":
		return false
	case was == denied:
	case c.Status == "failed": // a call that the CLI fails as unknown did not run
		delete(*w, c.ID)
		return was != native && (c.Content == nil || unknownTool.Match(c.Content) || unknownTool.MatchString(c.Title))
	case was == 0 && c.Meta.Tool.Name == "":
		w.set(c.ID, unknown)
	default:
		w.set(c.ID, native)
	}
	return true
}

func (w *toolWatch) set(id string, s callStatus) {
	if *w == nil {
		*w = toolWatch{}
	}
	(*w)[id] = s
}

// reset forgets a prompt's calls. It reports false if one that is not ours
// was never accounted for.
func (w *toolWatch) reset(cancelled bool) bool {
	defer clear(*w)
	for _, s := range *w {
		if s != harmless && s != searching && s != denied && !cancelled {
			return false
		}
	}
	return true
}
