package turn

// A Model is one entry in the list that callers choose from.
type Model struct {
	Name          string   `json:"name,omitzero"` // what callers ask for, such as grok/grok-4.7
	ID            string   `json:"id"`            // what the CLI calls it
	DisplayName   string   `json:"displayName"`
	Description   string   `json:"description"` // xAI's words, as one short line
	ContextWindow int      `json:"contextWindow"`
	Efforts       []string `json:"efforts"`
	DefaultEffort string   `json:"defaultEffort"`
	// Effortless is set for a model that is known to have no effort setting.
	Effortless bool `json:"effortless"`
	// Guessed is set on the stand-in for an account that was never read.
	Guessed bool `json:"-"`
	Images  bool `json:"images,omitzero"`
	// WebSearch is set when the settings let a client that asks for it search the web.
	WebSearch bool `json:"webSearch,omitzero"`
	// CompactAt is the size of context at which a client had best compact by itself, or 0.
	CompactAt int `json:"compactAt,omitzero"`
	// WindowNamed is set when ContextWindow is the user's own figure.
	WindowNamed bool `json:"-"`
	// Dear is set on a model that seems to cost more than the standard one.
	Dear bool `json:"-"`
}
