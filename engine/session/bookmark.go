package session

import (
	"cmp"
	"slices"

	"gateway/engine/resume"
	"gateway/engine/turn"
)

// keepBookmark brings the stored bookmark up to date. Only a known client's chat has one.
func (c *conversation) keepBookmark(req *turn.Request) {
	if !c.resumable() || !req.Traits.Known || req.Role != turn.Chat || c.transient() {
		return
	}
	next := c.bookmark
	if next.Conversation == "" {
		next = c.home.Bookmarks(c.id())[c.id()]
		next.Conversation, next.Folder = req.Conversation, cmp.Or(req.Folder(), next.Folder)
	}
	if req.Purpose != turn.Compaction || next.Model == "" { // a compaction may ask for another model
		next.Model, next.Effort = req.Model, req.Effort
	}
	// Until the transcript is legible, its folder may be a new one.
	if (next != c.bookmark || !c.saved.Legible) && c.home.KeepBookmark(c.id(), next) {
		c.bookmark = next
	}
}

// A Listing is one conversation, with or without a session.
type Listing struct {
	resume.Entry
	// Bookmark is zero if it has none.
	Bookmark  turn.Bookmark
	Resumable bool
}

// Listings are all the conversations that people can see, under the ids that they see.
func (r *Registry) Listings() (listings []Listing) {
	bookmarks := r.Home.Bookmarks(r.shelf.IDs()...)
	entries := r.shelf.List(func(string) bool { return false })
	for _, e := range entries {
		bookmark := bookmarks[e.ID]
		e.ID = short(e.ID)
		listings = append(listings, Listing{e, bookmark, true})
	}
	for _, v := range r.Views() {
		if !slices.ContainsFunc(entries, func(e resume.Entry) bool { return short(e.ID) == v.ID }) {
			listings = append(listings, Listing{About: v.About, ID: v.ID, Resumable: v.Resumable})
		}
	}
	return listings
}
