package control

import "gateway/engine/turn"

// GetConnection returns what a client needs in order to use the gateway.
var GetConnection = Op[None, Connection]{"connection"}

// A Connection holds the token, so it is never part of a status.
type Connection struct {
	Endpoint string `json:"endpoint"`
	Token    string `json:"token"`
	// Models has the one to start with first.
	Models []turn.Model `json:"models"`
	// Program is how a terminal starts the gateway's own commands.
	Program string `json:"program"`
	// Launchers are those of the clients that are installed, other than Codex.
	Launchers []Launcher `json:"launchers"`
}

// A Launcher is the command that starts a client on Grok.
type Launcher struct {
	Client  string `json:"client"`
	Command string `json:"command"`
}
