package grok

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"os"
	"path/filepath"

	"gateway/engine/turn"
)

// These files lie among a conversation's transcripts, because they are as private, and
// go when those do.
const (
	titleFile    = ".gateway-title"
	bookmarkFile = ".gateway-bookmark"
)

// KeepTitle stores a conversation's title, if it has transcripts yet.
func (h Home) KeepTitle(workspace, title string) {
	h.keepNote(workspace, titleFile, []byte(title)) // a row can do without
}

// Titles returns the stored titles of some conversations.
func (h Home) Titles(workspaces ...string) map[string]string {
	titles := map[string]string{}
	for id, title := range h.notes(titleFile, workspaces) {
		titles[id] = turn.Label(string(title))
	}
	return titles
}

// KeepBookmark stores a conversation's bookmark, and reports whether it could.
func (h Home) KeepBookmark(workspace string, bookmark turn.Bookmark) bool {
	text, err := json.Marshal(bookmark, jsontext.AllowInvalidUTF8(true))
	return err == nil && h.keepNote(workspace, bookmarkFile, text)
}

// Bookmarks returns the stored bookmarks of some conversations. A damaged one is left out.
func (h Home) Bookmarks(workspaces ...string) map[string]turn.Bookmark {
	bookmarks := map[string]turn.Bookmark{}
	for id, text := range h.notes(bookmarkFile, workspaces) {
		var bookmark turn.Bookmark
		if json.Unmarshal(text, &bookmark) == nil {
			bookmarks[id] = bookmark
		}
	}
	return bookmarks
}

func (h Home) keepNote(workspace, name string, text []byte) bool {
	folders := h.transcripts(workspace)[workspace]
	return len(folders) > 0 && os.WriteFile(filepath.Join(folders[0], name), text, 0o600) == nil
}

func (h Home) notes(name string, workspaces []string) map[string][]byte {
	only := ""
	if len(workspaces) == 1 {
		only = workspaces[0]
	}
	notes, folders := map[string][]byte{}, h.transcripts(only)
	for _, id := range workspaces {
		for _, folder := range folders[id] {
			if text, err := os.ReadFile(filepath.Join(folder, name)); err == nil {
				notes[id] = text
			}
		}
	}
	return notes
}
