package turn

import "strings"

// Activity is what a session is doing, as people see it.
type Activity string

// The activities.
const (
	Queued         Activity = "waiting_for_slot"
	Thinking       Activity = "thinking"
	WaitingForTool Activity = "waiting_for_tool"
	Idle           Activity = "idle"
)

// Words is the activity as people read it.
func (a Activity) Words() string { return strings.Replace(string(a), "_for_", " for a ", 1) }
