package control

// TraceOrigin takes a client's ids for a conversation and for those that it was forked from,
// nearest first. It returns the nearest whose session is held, or "". A fork of the
// conversation then copies that session, and is told only what came after.
var TraceOrigin = Op[[]string, string]{"trace-origin"}
