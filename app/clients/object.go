package clients

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// An object is a JSON object of a client's. It keeps its members in order, which decides
// between opencode's permission rules, and its layout, for a file that is the user's.
type object struct{ *hujson.Object }

func newObject() object { return object{new(hujson.Object)} }

// objectOf encodes one of this package's structs, which cannot fail.
func objectOf(settings any) object {
	data, _ := json.Marshal(settings, json.Deterministic(true))
	o, _ := parseObject(data)
	return o
}

const byteOrderMark = "\ufeff"

// parseObject allows comments, trailing commas and a byte order mark, and takes a blank
// text for an empty object. Its errors quote nothing, since settings hold secrets.
func parseObject(data []byte) (object, error) {
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	if len(bytes.TrimSpace(data)) == 0 {
		return newObject(), nil
	}
	value, err := hujson.Parse(slices.Concat(data, []byte("\n"))) // a comment must end its line
	if err != nil {
		var line int
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line)
		return newObject(), fmt.Errorf("its JSON is broken at line %d", min(line, bytes.Count(data, []byte("\n"))+1))
	}
	if o, ok := value.Value.(*hujson.Object); ok {
		return object{o}, nil
	}
	return newObject(), errors.New("it is not a JSON object")
}

// compact is the object as plain JSON.
func (o object) compact() []byte {
	value := hujson.Value{Value: o.Object}.Clone()
	value.Minimize()
	return value.Pack()
}

// textOf is a string's content, or any other literal as it is written.
func textOf(value hujson.Value) string {
	literal, _ := value.Value.(hujson.Literal)
	return literal.String()
}

// find returns a member's value, or nil. As in JavaScript, the last of a name counts.
func (o object) find(name string) *hujson.Value {
	for i, member := range slices.Backward(o.Members) {
		if textOf(member.Name) == name {
			return &o.Members[i].Value
		}
	}
	return nil
}

// get is find with null for a missing member.
func (o object) get(name string) hujson.Value {
	if value := o.find(name); value != nil {
		return *value
	}
	return hujson.Value{Value: hujson.Literal("null")}
}

func (o object) has(name string) bool { return o.get(name).Value.Kind() != 'n' }

// text, section and list give what is empty for a member that is missing or of another kind.
func (o object) text(name string) string {
	if !o.has(name) {
		return ""
	}
	return textOf(o.get(name))
}

func (o object) section(name string) object { return asObject(o.get(name)) }

// holder returns the object that holds a key such as "a.b.c", and the key's last name.
func (o object) holder(key string) (object, string) {
	if first, rest, nested := strings.Cut(key, "."); nested {
		return o.section(first).holder(rest)
	}
	return o, key
}

// textAt is text for a key such as "a.b.c".
func (o object) textAt(key string) string {
	holder, name := o.holder(key)
	return holder.text(name)
}

func (o object) list(name string) []hujson.Value {
	if list, ok := o.get(name).Value.(*hujson.Array); ok {
		return list.Elements
	}
	return nil
}

func asObject(value hujson.Value) object {
	if inner, ok := value.Value.(*hujson.Object); ok {
		return object{inner}
	}
	return newObject()
}

func (o object) names() (names []string) {
	for _, member := range o.Members {
		names = append(names, textOf(member.Name))
	}
	return names
}

// set puts a new member first, where it needs no change to the commas of the others.
func (o object) set(name string, value hujson.ValueTrimmed) {
	if old := o.find(name); old != nil {
		old.Value = value
		return
	}
	member := hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(name)}, Value: hujson.Value{Value: value}}
	if len(o.Members) > 0 {
		member.Name.BeforeExtra, member.Value.BeforeExtra = o.Members[0].Name.BeforeExtra, o.Members[0].Value.BeforeExtra
	}
	o.Members = slices.Insert(o.Members, 0, member)
}

func (o object) remove(names ...string) {
	o.Members = slices.DeleteFunc(o.Members, func(m hujson.ObjectMember) bool { return slices.Contains(names, textOf(m.Name)) })
	if last := len(o.Members) - 1; last >= 0 { // space after the last value would be written with a comma
		o.AfterExtra = slices.Concat(o.Members[last].Value.AfterExtra, o.AfterExtra)
		o.Members[last].Value.AfterExtra = nil
	}
}

// merge lays another object over this one. Objects are merged and lists joined, so
// only a single value is ever replaced.
func (o object) merge(over object) error {
	for _, name := range over.names() {
		old, value := o.get(name).Value, over.get(name).Value
		switch kind := value.Kind(); {
		case !o.has(name):
			o.set(name, value)
		case kind == '{' && old.Kind() == '{':
			if err := o.section(name).merge(over.section(name)); err != nil {
				return fmt.Errorf("%s.%w", name, err)
			}
		case kind == '[' && old.Kind() == '[':
			o.set(name, &hujson.Array{Elements: slices.Concat(o.list(name), over.list(name))})
		case kind == '{':
			return fmt.Errorf("%s must be an object", name)
		case kind == '[':
			return fmt.Errorf("%s must be a list", name)
		case over.has(name):
			o.set(name, value)
		}
	}
	return nil
}
