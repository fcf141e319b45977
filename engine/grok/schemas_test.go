package grok

import (
	"errors"
	"strings"
	"testing"

	"gateway/engine/turn"
)

func TestASchemaTooDeepForTheCLIIsRefused(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth) }
	for depth, refused := range map[int]bool{maxSchemaDepth: false, maxSchemaDepth + 1: true} {
		for _, req := range []*turn.Request{{Schema: nested(depth)}, {Tools: turn.Known([]turn.Tool{{Parameters: nested(depth)}})}} {
			if err := CheckSchemas(req, true); errors.Is(err, turn.ErrInvalid) != refused {
				t.Errorf("at depth %d: %v", depth, err)
			}
		}
	}
}
