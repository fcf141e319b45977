package responses

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gateway/engine/turn"
)

type inputTool struct {
	Type        string         `json:"type"`
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Parameters  jsontext.Value `json:"parameters"`
	Tools       toolList       `json:"tools"`
	Format      struct {
		Definition string `json:"definition"`
	} `json:"format"`
}

// toolList stops reading at the limit.
type toolList []inputTool

var errTooManyTools = turn.Failf(turn.TooLarge, "The request offers more than %d tools, so turn some of them off.", MaxTools)

func (l *toolList) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	return each(d, func(i int) error {
		if i == MaxTools {
			return errTooManyTools
		}
		*l = append(*l, inputTool{})
		tool := &(*l)[len(*l)-1]
		if err := json.UnmarshalDecode(d, tool); err != nil {
			return err
		}
		if tool.Type == "" {
			return invalid("a tool's type is missing")
		}
		return nil
	})
}

func decodeTools(raw []byte, _ int) ([]turn.Tool, error) {
	var list toolList
	if err := decode(raw, &list, "tools"); err != nil {
		return nil, err
	}
	flat := toolSet{seen: map[turn.ToolName]bool{}}
	err := flat.add(list, inputTool{}, "tools")
	return flat.tools, err
}

type toolSet struct {
	tools []turn.Tool
	seen  map[turn.ToolName]bool
}

// add flattens namespaces. It leaves out hosted tools, such as web_search,
// which only OpenAI's servers can run.
func (s *toolSet) add(list toolList, namespace inputTool, path string) (err error) {
	for i, in := range list {
		path := fmt.Sprintf("%s[%d]", path, i)
		switch {
		case in.Type != "function" && in.Type != "custom" && in.Type != "namespace":
		case in.Name == "":
			err = invalid("%s.name is missing", path)
		case in.Type == "namespace":
			err = s.add(in.Tools, in, path+".tools")
		default:
			err = s.addOne(in, namespace, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *toolSet) addOne(in, namespace inputTool, path string) (err error) {
	tool := turn.Tool{
		ToolName:    turn.ToolName{Namespace: namespace.Name, Name: in.Name},
		Description: in.Description, NamespaceHelp: namespace.Description,
		Freeform: in.Type == "custom", Grammar: in.Format.Definition,
	}
	switch {
	case s.seen[tool.ToolName]:
		return invalid("%s has the name of an earlier tool", path)
	case len(s.tools) == MaxTools:
		return errTooManyTools
	case in.Parameters != nil && in.Parameters.Kind() != 'n':
		tool.Parameters, err = compactSchema(in.Parameters, path+".parameters")
	}
	s.seen[tool.ToolName] = true
	s.tools = append(s.tools, tool)
	return err
}

// choice is tool_choice in any of its forms.
type choice struct{ turn.Choice }

func (*choice) Shape() string {
	return "auto, none, required, a function or custom tool by name, or allowed_tools"
}

type chosenTool struct {
	Type      string `json:"type"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (c *choice) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	var in struct {
		chosenTool
		Mode  string       `json:"mode"`
		Tools []chosenTool `json:"tools"`
	}
	into := any(&in)
	if d.PeekKind() != '{' {
		into = &in.Mode
	}
	if err := json.UnmarshalDecode(d, into); err != nil {
		return errWrongShape
	}
	if in.Type == "function" || in.Type == "custom" {
		in.Mode, in.Tools = "required", []chosenTool{in.chosenTool}
	} else if in.Type != "" && in.Type != "allowed_tools" {
		return errWrongShape
	}
	for _, t := range in.Tools {
		c.Only = append(c.Only, turn.ToolName{Namespace: t.Namespace, Name: t.Name})
	}
	c.None, c.Required = in.Mode == "none", in.Mode == "required"
	if !c.None && !c.Required && in.Mode != "auto" && in.Mode != "" {
		return errWrongShape
	}
	return nil
}
