package responses

import (
	"regexp"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

// The ids that the encoder gives to what a reference can name.
var (
	storedMessageID = regexp.MustCompile(`^msg_[A-Z2-7]{26}_\d{1,9}$`)
	reasoningID     = regexp.MustCompile(`^[rw]s[A-Z2-7]{26}$`) // or a search
)

// isReference allows for the type being left out, as the specification does.
func (in inputItem) isReference() bool {
	return in.Type == "item_reference" || in.Type == "" && in.Role == "" && in.Content == nil && bool(in.HasID)
}

// decodeReference leaves a message for the planner to find. Reasoning needs no
// finding, since a history may leave it out.
func decodeReference(raw []byte, path string) (turn.Item, error) {
	var in struct {
		ID string `json:"id"`
	}
	switch err := wire.Decode(raw, &in, path); {
	case err != nil:
		return turn.Item{}, err
	case storedMessageID.MatchString(in.ID):
		return turn.Item{Kind: turn.Assistant, Ref: in.ID}, nil
	case reasoningID.MatchString(in.ID):
		return turn.Item{Kind: turn.Reasoning}, nil
	default:
		return turn.Item{}, wire.Invalid("%s is an item_reference to no message or reasoning that the gateway stored, so send the item itself", path)
	}
}
