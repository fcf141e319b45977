package engine

import (
	"strings"
	"testing"

	"gateway/engine/session"
)

func TestTheStartOfAnIDMustNameOneConversation(t *testing.T) {
	all := []session.Listing{{ID: "3f9c21ab"}, {ID: "3fa00000"}}
	if found, err := withID(all, "3FA"); err != nil || found.ID != "3fa00000" {
		t.Errorf("found %q: %v", found.ID, err)
	}
	if _, err := withID(all, "3f"); err == nil || !strings.Contains(err.Error(), "3f9c21ab and 3fa00000") {
		t.Errorf("an ambiguous start gave %v", err)
	}
}
