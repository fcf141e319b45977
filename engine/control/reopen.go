package control

import "gateway/engine/turn"

// FindChat returns a chat that its client can reopen, or an error that says why there is none.
var FindChat = Op[ChatQuery, Chat]{"find-chat"}

// A ChatQuery names a conversation by the start of its id, or else as a folder's latest.
type ChatQuery struct {
	ID     string `json:"id"`
	Folder string `json:"folder"`
}

// A Chat is ready to be reopened: its folder is there, and its client's id cannot pass for an option.
type Chat struct {
	ID       string        `json:"id"`
	Client   string        `json:"client"`
	Title    string        `json:"title"`
	Bookmark turn.Bookmark `json:"bookmark"`
}
