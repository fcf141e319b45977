package turn

// Searching is what a request asks of xAI's web search. The zero value is none.
type Searching struct {
	// On is cleared unless the settings allow it.
	On bool
	// Barred is set when they do not, whether or not the request asks.
	Barred bool
	// Required is set when the answer must come of a search.
	Required bool
	// Max bounds the searches of one reply, unless it is 0.
	Max int
	// Unenforced names a limit that the request sets, and that xAI cannot be held to.
	Unenforced string
}

// Allow settles whether a request may search. Where it may not, it is served without.
func (s *Searching) Allow(allowed bool) error {
	switch {
	case s.On && allowed && s.Unenforced != "":
		return ErrUnsupported.Saying("The gateway cannot hold xAI's web search to %s, so leave that out, or do without the search.", s.Unenforced)
	case s.Required && !allowed:
		return ErrNoSearch
	case !allowed:
		*s = Searching{Barred: true}
	}
	return nil
}

// Check is the failure of a reply that has begun this many searches, or nil.
func (s Searching) Check(begun int) *Failure {
	if s.Max == 0 || begun <= s.Max {
		return nil
	}
	return ErrTooManySearches.Saying("The gateway stopped this reply because the model went past the request's limit of %d web searches, so ask for less at once.", s.Max)
}

// A Search is one that xAI has made, inside a model call.
type Search struct {
	Query   string
	Sources []string // URLs
	Failed  bool
}

// Item makes a search part of a reply. It counts as reasoning: the session keeps it, a
// history may leave it out, and no other session can be told it.
func (s Search) Item() Item { return Item{Kind: Reasoning, Search: &s} }
