package control

// ListModels gives each provider's models, the one to start with first.
var ListModels = Op[None, []Model]{"models"}

// A Model is one that a client may ask for.
type Model struct {
	Name          string   `json:"name"`
	Description   string   `json:"description"`
	ContextTokens int64    `json:"contextTokens"`
	Efforts       []string `json:"efforts"`
	DefaultEffort string   `json:"defaultEffort"`
	// Guessed is set when the account's own list has never been read.
	Guessed bool `json:"guessed"`
}
