package responses

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

type inputTool struct {
	Type        string         `json:"type"`
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Parameters  jsontext.Value `json:"parameters"`
	Tools       jsontext.Value `json:"tools"`
	Format      struct {
		Definition string `json:"definition"`
	} `json:"format"`
}

func decodeTools(raw []byte, _ int) ([]turn.Tool, error) {
	var flat toolSet
	err := flat.add(raw, inputTool{}, "tools")
	return flat.Tools, err
}

type toolSet struct {
	wire.ToolList
	entries int // tools of every type, and namespaces
}

// isCallers tells the tools that the caller runs from hosted ones.
func isCallers(toolType string) bool { return toolType == "function" || toolType == "custom" }

// add flattens a list of tools and namespaces, and leaves out hosted tools.
func (s *toolSet) add(raw []byte, namespace inputTool, path string) (err error) {
	var list wire.Bounded[inputTool]
	if err := wire.Decode(raw, &list, path); err != nil {
		return err
	}
	s.entries += len(list)
	if s.entries > 2*wire.MaxTools {
		return wire.ErrTooManyTools
	}
	for i, in := range list {
		path := fmt.Sprintf("%s[%d]", path, i)
		switch {
		case in.Type == "":
			err = wire.Invalid("%s.type is missing", path)
		case in.Type == "namespace":
			err = s.addNamespace(in, namespace, path)
		case isCallers(in.Type):
			err = s.Add(turn.Tool{
				Namespace: namespace.Name, Name: in.Name, Description: in.Description, NamespaceHelp: namespace.Description,
				Freeform: in.Type == "custom", Grammar: in.Format.Definition,
			}, in.Parameters, path, "parameters")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *toolSet) addNamespace(in, outer inputTool, path string) error {
	switch err := wire.CheckName(in.Name, path+".name"); {
	case err != nil:
		return err
	case outer.Name != "":
		return wire.Invalid("%s is a namespace inside a namespace", path)
	case len(in.Description) > maxNamespaceHelp:
		return wire.Invalid("%s.description is longer than %d KiB", path, maxNamespaceHelp>>10)
	case in.Tools == nil:
		return nil
	}
	return s.add(in.Tools, in, path+".tools")
}

// choice is tool_choice in any of its forms.
type choice struct {
	turn.Choice
	search searchChoice
	object choiceObject // zero unless it came as one
}

type choiceObject struct {
	chosenTool
	Mode  string                   `json:"mode,omitzero"`
	Tools wire.Bounded[chosenTool] `json:"tools,omitzero"`
}

func (c *choice) mode() string {
	switch {
	case c.None:
		return "none"
	case c.Required:
		return "required"
	default:
		return "auto"
	}
}

func (*choice) Shape() string {
	return "auto, none, required, a function or custom tool by name, or allowed_tools"
}

type chosenTool struct {
	Type      string `json:"type"`
	Namespace string `json:"namespace,omitzero"`
	Name      string `json:"name,omitzero"`
}

func (c *choice) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	var in choiceObject
	into := any(&in)
	if d.PeekKind() != '{' {
		into = &in.Mode
	}
	if err := json.UnmarshalDecode(d, into); err != nil {
		return err
	}
	if in.Type == "allowed_tools" {
		in.Mode, in.Tools = cmp.Or(in.Mode, "auto"), append(wire.Bounded[chosenTool]{}, in.Tools...) // the echo needs both
	}
	if c.object = in; isCallers(in.Type) || wire.IsSearch(in.Type) {
		in.Mode, in.Tools = "required", wire.Bounded[chosenTool]{in.chosenTool}
	} else if in.Type != "" && in.Type != "allowed_tools" {
		return wire.ErrWrongShape
	}
	c.Choice = turn.Choice{None: in.Mode == "none", Required: in.Mode == "required"}
	if !c.None && !c.Required && in.Mode != "auto" && in.Mode != "" {
		return wire.ErrWrongShape
	}
	if c.None {
		c.search = searchBarred
	}
	if in.Type == "" {
		return nil
	}
	return c.limitTo(in.Tools)
}

// limitTo allows nothing when the list has none of the caller's tools, because
// an empty Only would allow them all.
func (c *choice) limitTo(tools []chosenTool) error {
	for _, t := range tools {
		if isCallers(t.Type) {
			c.Only = append(c.Only, turn.ToolName{Namespace: t.Namespace, Name: t.Name})
		}
	}
	switch {
	case !slices.ContainsFunc(tools, func(t chosenTool) bool { return wire.IsSearch(t.Type) }):
		c.search = searchBarred
	case c.Required && len(c.Only) == 0:
		c.Required, c.search = false, searchRequired
	}
	c.None = c.None || len(c.Only) == 0
	if c.None && c.Required {
		return wire.Invalid("tool_choice requires a call but allows no function or custom tool")
	}
	return nil
}
