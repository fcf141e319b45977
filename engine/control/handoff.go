package control

// TraceOrigin takes a client's ids for a conversation and for those that it was forked from,
// nearest first. It returns the nearest whose session is held, if any. A fork of the
// conversation then copies that session, and is told only what came after.
var TraceOrigin = Op[[]string, Origin]{"trace-origin"}

// An Origin is a conversation by its client's id, with the model that holds it, and so its account.
type Origin struct {
	ID     string `json:"id"`
	Model  string `json:"model"`
	Effort string `json:"effort"`
}
