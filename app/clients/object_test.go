package clients

import (
	"bytes"
	"encoding/json/jsontext"
	"slices"
	"testing"
)

func FuzzObject(f *testing.F) {
	for _, seed := range []string{
		`{}`, "\ufeff{ \"a\": 1 , \"model\": \"x\" }\n", `{"model":1,"model":2}`, "{/*a*/\"env\":{\"b\":[1,],},}// c", `{"permissions":3}`, `[`,
	} {
		f.Add([]byte(seed))
	}
	isPlain := func(data []byte) bool {
		return jsontext.Value(data).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		settings, err := parseObject(content)
		if err != nil {
			return
		}
		for _, model := range []string{"", "sonnet"} {
			edited := withModel(content, model)
			if after, err := parseObject(edited); err != nil || isPlain(content) && (!isPlain(edited) || after.text("model") != model) {
				t.Fatalf("with the model %q it is %q: %v", model, edited, err)
			}
		}
		if settings.merge(objectOf(claudeSettings{Model: "ours"})) == nil {
			if merged := settings.compact(); !isPlain(merged) || !bytes.Contains(merged, []byte(`"ours"`)) {
				t.Fatalf("merged, it is %q", merged)
			}
		}
	})
}

func FuzzRewriteOption(f *testing.F) {
	f.Add("--model", "a", "--")
	f.Add("--", "--model=a", "--model")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		args := []string{a, b, c}
		rewritten, err := rewriteOption(args, "--model", func(string) (string, error) { return "new", nil })
		if err == nil && hasOption(args, "--model") == slices.Equal(args, rewritten) && !slices.Contains(args, "new") {
			t.Fatalf("%q became %q", args, rewritten)
		}
	})
}
