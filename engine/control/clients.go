package control

// GetConnection returns what a client needs in order to use the gateway.
var GetConnection = Op[None, Connection]{"connection"}

// A Connection holds the token, so it is never part of a status.
type Connection struct {
	Endpoint string `json:"endpoint"`
	Token    string `json:"token"`
	// Models has the one to start with first.
	Models []ClientModel `json:"models"`
	// Launchers are those of the clients that are installed, other than Codex.
	Launchers []Launcher `json:"launchers"`
}

// A ClientModel is a model as a client must be told of it.
type ClientModel struct {
	Name          string `json:"name"`
	DisplayName   string `json:"displayName"`
	ContextWindow int    `json:"contextWindow"`
	Images        bool   `json:"images"`
}

// A Launcher is the command that starts a client on Grok.
type Launcher struct {
	Client  string `json:"client"`
	Command string `json:"command"`
}
