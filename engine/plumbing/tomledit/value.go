package tomledit

import (
	"bytes"
	"reflect"

	"github.com/pelletier/go-toml/v2"
)

// Value is the TOML text of a value.
type Value string

// ValueOf encodes a string, number, boolean or a list of those.
func ValueOf[T string | int | bool | []string](v T) Value {
	text, _ := toml.Marshal(struct{ V T }{v}) // these types always encode
	return Value(bytes.TrimSpace(bytes.TrimPrefix(text, []byte("V = "))))
}

// Equal reports whether two texts mean the same value.
func (v Value) Equal(other Value) bool {
	return v == other || reflect.DeepEqual(v.decode(), other.decode())
}

// Text returns the value if it is a string, and otherwise "".
func (v Value) Text() string {
	text, _ := v.decode().(string)
	return text
}

// Int returns the value if it is a whole number, and otherwise 0.
func (v Value) Int() int {
	n, _ := v.decode().(int64)
	return int(n)
}

func (v Value) decode() any {
	var holder struct{ V any }
	_ = toml.Unmarshal([]byte("V = "+v), &holder) // no value decodes to nil
	return holder.V
}
