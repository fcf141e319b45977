package toolhost

import (
	"cmp"
	"encoding/json/jsontext"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gateway/engine/grok/acp"
	"gateway/engine/turn"
)

type initializeResult struct {
	ProtocolVersion string `json:"protocolVersion"`
	Capabilities    struct {
		Tools struct{} `json:"tools"`
	} `json:"capabilities"`
	ServerInfo struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	} `json:"serverInfo"`
}

type listResult struct {
	Tools []listedTool `json:"tools"`
}

type listedTool struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	InputSchema jsontext.Value `json:"inputSchema"`
}

type callResult struct {
	Content []Block `json:"content"`
	IsError bool    `json:"isError,omitzero"`
}

// objectSchema adds the "type" that MCP requires to a schema whose root is a
// oneOf or a $ref.
func objectSchema(schema string) jsontext.Value {
	var root struct {
		Type jsontext.Value `json:"type"`
	}
	if acp.Decode([]byte(schema), &root) != nil || root.Type != nil {
		return jsontext.Value(schema)
	}
	if schema == "{}" {
		return jsontext.Value(noParameters)
	}
	return jsontext.Value(`{"type":"object",` + schema[1:])
}

// A Block is text or an image, in the shape that MCP and ACP share.
type Block struct {
	Type     string  `json:"type"`
	Text     *string `json:"text,omitzero"`
	Data     string  `json:"data,omitzero"`
	MIMEType string  `json:"mimeType,omitzero"`
}

// Blocks converts parts, of which there is always at least one afterwards.
func Blocks(parts []turn.Part) []Block {
	if len(parts) == 0 {
		parts = []turn.Part{{}}
	}
	blocks := make([]Block, len(parts))
	for i, p := range parts {
		if p.Attachment != nil {
			blocks[i] = Block{Type: "image", Data: p.Attachment.Base64, MIMEType: p.Attachment.MIME}
		} else {
			blocks[i] = Block{Type: "text", Text: new(KeepDataURIs(p.Text))}
		}
	}
	return blocks
}

// The CLI cuts a PDF data URI out of any text, and one for an image once it is
// about 1 KB long, even when that runs over several lines.
var liftedURI = sync.OnceValue(func() *regexp.Regexp { // slow to compile, and seldom needed
	return regexp.MustCompile(`(?i)(data:)(application/pdf[^\s,]*;base64,|image/[^\s,]+;base64,(?:[A-Za-z0-9+/]\s*){1000})`)
})

// KeepDataURIs puts a zero-width space in each data URI that the CLI would
// otherwise remove from text.
func KeepDataURIs(text string) string {
	if !strings.Contains(text, "64,") || !strings.Contains(strings.ToLower(text), ";base64,") {
		return text
	}
	return liftedURI().ReplaceAllString(text, "${1}\u200b${2}")
}

// maxListedHelp stays under the 2 KB at which search_tool cuts a description.
const maxListedHelp = 1900

const continued = "[continued in the schema's $comment]"

// listed is an entry as the CLI keeps it for search_tool. The end of a long text
// goes in the schema, which is never cut.
func (e Entry) listed() listedTool {
	tool := listedTool{Name: e.Alias, Description: e.Help(), InputSchema: objectSchema(e.Schema())}
	if len(tool.Description) <= maxListedHelp || strings.Contains(e.Schema(), `"$comment"`) {
		return tool
	}
	head := strings.ToValidUTF8(tool.Description[:maxListedHelp], "")
	head = head[:cmp.Or(strings.LastIndexAny(head, " \n")+1, len(head))]
	rest, _ := jsontext.AppendQuote(nil, tool.Description[len(head):]) // invalid text is replaced
	tool.Description = head + continued
	tool.InputSchema = slices.Concat([]byte(`{"$comment":`), rest, []byte(","), tool.InputSchema[1:])
	return tool
}
