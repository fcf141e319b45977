package grok

import (
	"encoding/json/jsontext"
	"slices"
	"strings"

	"gateway/engine/turn"
)

// maxSchemaDepth stays under the depth at which the CLI's parser gives up.
const maxSchemaDepth = 100

// CheckSchemas refuses a request with a schema that the CLI could not read. The
// tools matter only to a process that is about to start.
func CheckSchemas(req *turn.Request, withTools bool) error {
	if tooDeep(req.Schema) {
		return turn.ErrInvalid.Saying("The request is not valid: its output schema nests more than %d levels deep.", maxSchemaDepth)
	}
	if !withTools {
		return nil
	}
	tools, err := req.Tools.Get()
	if i := slices.IndexFunc(tools, func(t turn.Tool) bool { return tooDeep(t.Parameters) }); i >= 0 {
		return turn.ErrInvalid.Saying("The request is not valid: the parameters of tool %d nest more than %d levels deep.", i+1, maxSchemaDepth)
	}
	return err
}

func tooDeep(schema string) bool {
	if strings.Count(schema, "{")+strings.Count(schema, "[") <= maxSchemaDepth {
		return false
	}
	d := jsontext.NewDecoder(strings.NewReader(schema), jsontext.AllowDuplicateNames(true))
	for d.StackDepth() <= maxSchemaDepth {
		if _, err := d.ReadToken(); err != nil {
			return false
		}
	}
	return true
}
