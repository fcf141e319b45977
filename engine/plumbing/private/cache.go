package private

import "encoding/json/v2"

// ReadCache returns what WriteCache stored, or the zero value if that cannot be read.
func ReadCache[T any](path string) (value T) {
	if data, _ := ReadFile(path); json.Unmarshal(data, &value) != nil {
		return *new(T)
	}
	return value
}

// WriteCache stores a value that can be worked out again, and so ignores any failure.
func WriteCache(path string, value any) {
	if data, err := json.Marshal(value); err == nil {
		_ = WriteFileQuickly(path, data)
	}
}
