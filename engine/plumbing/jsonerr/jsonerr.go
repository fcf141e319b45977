// Package jsonerr words JSON decoding errors for people. It names the field
// and never quotes a value.
package jsonerr

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// Describe says what is wrong and where. Root is the path of the value that
// was being decoded, or empty for a whole document.
func Describe(err error, root string) string {
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return path(root, bad.JSONPointer) + " is given twice"
		}
		return fmt.Sprintf("the JSON is broken at byte %d", bad.ByteOffset)
	}
	bad, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return cmp.Or(root, "the JSON") + " is not valid"
	case errors.Is(err, json.ErrUnknownName):
		return path(root, bad.JSONPointer) + " is not a known key"
	default:
		return path(root, bad.JSONPointer) + " must be " + noun(bad.GoType)
	}
}

func path(root string, pointer jsontext.Pointer) string {
	var b strings.Builder
	b.WriteString(root)
	for name := range pointer.Tokens() {
		if _, err := strconv.Atoi(name); err == nil {
			b.WriteString("[" + name + "]")
		} else {
			fmt.Fprintf(&b, ".%.64s", name)
		}
	}
	return cmp.Or(strings.TrimPrefix(b.String(), "."), "the top level")
}

// A Shaped type decodes itself and says what it accepts.
type Shaped interface{ Shape() string }

func noun(t reflect.Type) string {
	if t == nil {
		return "something else"
	}
	if shaped, ok := reflect.TypeAssert[Shaped](reflect.New(t)); ok {
		return shaped.Shape()
	}
	switch t.Kind() {
	case reflect.Pointer:
		return noun(t.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int32, reflect.Int64:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}
