package turn

// A Bookmark is what a client needs in order to reopen a chat. It is the client's text, and
// as private as the chat: it is stored with the transcript, and is in no status or log.
type Bookmark struct {
	// Conversation is the client's own id for the chat.
	Conversation string `json:"conversation"`
	// Folder is the whole path, or empty if the client named none.
	Folder string `json:"folder"`
	// Model is the name that the client last asked for, which also names the account.
	Model  string `json:"model"`
	Effort string `json:"effort"`
}
