package toolhost

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gateway/engine/grok/acp"
)

// A shape is the part of JSON Schema that nearly all tools keep to.
type shape struct {
	Type        string           `json:"type"`
	Description string           `json:"description"`
	Enum        []jsontext.Value `json:"enum"`
	Items       *shape           `json:"items"`
	Properties  members          `json:"properties"`
	Required    []string         `json:"required"`
	Open        jsontext.Value   `json:"additionalProperties"`
	Dialect     string           `json:"$schema"`
	// Rest is every other keyword.
	Rest jsontext.Value `json:",embed"`
}

// members are an object's properties, in the order in which they were written.
type members []member

type member struct {
	name string
	raw  jsontext.Value
	// shape is zero if raw is not of that form.
	shape
}

func (m *members) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if token, err := d.ReadToken(); err != nil || token.Kind() != '{' {
		return cmp.Or(err, errors.ErrUnsupported)
	}
	for d.PeekKind() == '"' {
		token, _ := d.ReadToken() // the next read finds any error
		next := member{name: token.String()}
		raw, err := d.ReadValue()
		if err != nil {
			return err
		}
		if next.raw = raw.Clone(); json.Unmarshal(raw, &next.shape) != nil {
			next.shape = shape{}
		}
		*m = append(*m, next)
	}
	_, err := d.ReadToken()
	return err
}

// input is the shape of the entry's input, if that is a plain object.
func (e Entry) input() (s shape, plain bool) {
	err := json.Unmarshal([]byte(e.Schema()), &s)
	return s, err == nil && s.Type == "object"
}

func (s shape) closed() bool { return string(s.Open) == "false" }

// typeName words a string, a number, a choice or a list of those. It is empty for
// anything more.
func (s shape) typeName() string {
	switch {
	case s.Properties != nil || s.Open != nil:
		return ""
	case s.Enum != nil:
		choices := make([]string, len(s.Enum))
		for i, choice := range s.Enum {
			choices[i] = string(choice)
		}
		return strings.Join(choices, "|")
	case s.Items == nil:
		return s.Type
	case s.Items.Description == "" && s.Items.Rest == nil && s.Items.Enum == nil && s.Items.typeName() != "":
		return s.Items.typeName() + "[]"
	default:
		return ""
	}
}

func (s shape) label(m member) string {
	if slices.Contains(s.Required, m.name) {
		return m.name
	}
	return m.name + "?"
}

// Input describes the entry's input in full. An object whose members are all
// explained gets a line for each, which takes a third fewer bytes than its schema.
func (e Entry) Input() string {
	s, plain := e.input()
	unexplained := slices.ContainsFunc(s.Properties, func(m member) bool { return m.Description == "" })
	if !plain || unexplained || len(s.Properties) == 0 || s.Rest != nil || s.Description != "" || s.Open != nil && !s.closed() {
		return "Input: " + e.Schema() + "\n"
	}
	var b strings.Builder
	for _, m := range s.Properties {
		if kind := m.typeName(); kind == "" {
			fmt.Fprintf(&b, "- %s %s\n", s.label(m), m.raw)
		} else {
			fmt.Fprintf(&b, "- %s %s%s: %s\n", s.label(m), kind, string(m.Rest), m.Description)
		}
	}
	return b.String()
}

// signature names the members of the entry's input, and no more.
func (e Entry) signature() string {
	s, plain := e.input()
	if !plain {
		return "(…)"
	}
	labels := make([]string, len(s.Properties))
	for i, m := range s.Properties {
		labels[i] = s.label(m)
	}
	return "(" + strings.Join(labels, ",") + ")"
}

// Fault says what is plainly wrong with some input for the entry, or is empty. It
// looks no deeper than the top level, and leaves the rest to the caller.
func (e Entry) Fault(input jsontext.Value) string {
	s, plain := e.input()
	if !plain || e.Freeform {
		return ""
	}
	var given map[string]jsontext.Value
	_ = acp.Decode(input, &given) // anything but an object has no members
	for _, name := range s.Required {
		if given[name] == nil {
			return name + " is missing"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		i := slices.IndexFunc(s.Properties, func(m member) bool { return m.name == name })
		switch {
		case i < 0 && s.closed():
			return fmt.Sprintf("there is no %.100s", name)
		case i >= 0 && !s.Properties[i].accepts(given[name]):
			return name + " has a value that it cannot take"
		}
	}
	return ""
}

var kinds = map[string]string{"string": `"`, "number": "0", "integer": "0", "boolean": "tf", "array": "[", "object": "{"}

func (s shape) accepts(value jsontext.Value) bool {
	switch allowed := kinds[s.Type]; {
	case value.Kind() == 'n':
		return true
	case allowed != "" && !strings.ContainsRune(allowed, rune(value.Kind())):
		return false
	default:
		return s.Enum == nil || value.Kind() != '"' || slices.ContainsFunc(s.Enum, func(choice jsontext.Value) bool { return bytes.Equal(choice, value) })
	}
}
