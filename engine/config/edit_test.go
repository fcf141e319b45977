package config

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAnEditWritesOnlyWhatChangedAndLeavesATidyFile(t *testing.T) {
	for _, tt := range []struct{ name, before, after string }{
		{"no file", "", `{
  "providers": [
    {
      "id": "grok",
      "type": "grok-subscription",
      "grokSessions": {
        "max": 8
      }
    }
  ]
}
`},
		{"comments", `// mine
{
	"providers": [
		{
			"grokSessions": {
				// above
				"max": 2, // beside
			},
		},
	],
}`, `// mine
{
	"providers": [
		{
			"grokSessions": {
				// above
				"max": 8, // beside
			},
		},
	],
}
`},
		{"added beside a comment", `{
	"listen": "127.0.0.1:5000" // beside
}`, `{
	"listen":    "127.0.0.1:5000", // beside
	"providers": [{"id": "grok", "type": "grok-subscription", "grokSessions": {"max": 8}}],
}
`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "new", "config.json")
			if tt.before != "" {
				path = saved(t, tt.before)
			}
			if err := SetSessions(path, "grok", Sessions{Live, 8, 30, 25, 20_000}); err != nil {
				t.Fatal(err)
			}
			if got, _ := os.ReadFile(path); string(got) != tt.after {
				t.Errorf("got\n%s\nwant\n%s", got, tt.after)
			}
		})
	}
}

func TestAnEditThatCannotBeRightWritesNothing(t *testing.T) {
	for _, tt := range []struct {
		before, provider string
		max              int
	}{{"{}", "grok", 17}, {"{}", "nobody", 8}, {`{"lisen":1}`, "grok", 8}, {"{", "grok", 8}} {
		path := saved(t, tt.before)
		err := SetSessions(path, tt.provider, Sessions{Live, tt.max, 30, 25, 20_000})
		if got, _ := os.ReadFile(path); err == nil || string(got) != tt.before {
			t.Errorf("%+v gave %v and left %s", tt, err, got)
		}
	}
}
