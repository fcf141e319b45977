package continuity

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json/jsontext"
	"io"

	"gateway/engine/turn"
)

// A Digest is a hash of content that holds across processes and releases.
type Digest [16]byte

func digest(fields ...string) Digest {
	h, length := sha256.New(), make([]byte, 0, sha256.Size)
	for _, field := range fields {
		_, _ = h.Write(binary.BigEndian.AppendUint64(length, uint64(len(field))))
		_, _ = io.WriteString(h, field)
	}
	return Digest(h.Sum(length))
}

// digestItem ignores how a client splits text into parts or spaces its JSON.
func digestItem(it turn.Item) Digest {
	if it.Ref != "" {
		return digest(it.Ref)
	}
	kind := it.Kind
	if kind == turn.Reasoning {
		kind = turn.Assistant // some clients send a summary back as plain text
	}
	if it.Lax && it.Kind == turn.Call {
		return digest("call", it.CallID)
	}
	arguments := jsontext.Value(it.Arguments)
	if it.Kind == turn.Call && !it.Freeform {
		_ = arguments.Canonicalize(jsontext.CanonicalizeRawInts(false)) // left as it is on failure
	}
	fields := []string{string(rune(kind)), it.CallID, it.Tool.Namespace, it.Tool.Name, string(arguments)}
	var text []byte
	for _, p := range it.Parts {
		text = append(text, p.Text...)
		if p.Attachment != nil {
			fields = append(fields, p.Attachment.Base64)
		}
	}
	if it.Lax && it.Kind.FromModel() { // a client may join a reply's messages with any space
		text = bytes.Join(bytes.Fields(text), nil)
	} else if it.Lax && it.Kind != turn.Output {
		text = bytes.TrimSpace(text)
	}
	return digest(append(fields, string(text))...)
}

func digestTool(t turn.Tool) Digest {
	kind, parameters := "function", jsontext.Value(t.Parameters)
	if t.Freeform {
		kind = "freeform"
	}
	_ = parameters.Canonicalize() // left as it is on failure
	return digest(kind, t.Namespace, t.Name, t.Description, string(parameters), t.Grammar)
}

// digestOptional is zero for an empty text.
func digestOptional(text string) Digest {
	if text == "" {
		return Digest{}
	}
	return digest(text)
}
