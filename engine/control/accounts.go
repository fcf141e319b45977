package control

import "fmt"

// The operations on accounts take an account's name, which is its provider's id. Status lists them.
var (
	// AddAccount puts an account in the settings, signed out: StartLogin comes next. One that is
	// there and signed out is left as it is, so a sign-in that failed can be tried again.
	AddAccount = Op[string, None]{"add-account"}
	// RemoveAccount does what RemoveWarning says.
	RemoveAccount = Op[string, None]{"remove-account"}
)

// RemoveWarning is what people are told before they remove an account.
func RemoveWarning(name string) string {
	return fmt.Sprintf("Removing %s stops its work, signs it out of the gateway and deletes its saved conversations, unless you gave it a grokHome elsewhere. "+
		"Nothing moves to another account, so pick another model in any client that uses its models. "+
		"Your clients' own chats and your subscription are not touched.", name)
}
