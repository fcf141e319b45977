package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gateway/engine/client"
	"gateway/engine/control"
	"gateway/engine/plumbing/private"
	"gateway/engine/session"
	"gateway/engine/turn"
)

func (e *Engine) findChat(_ context.Context, query control.ChatQuery) (control.Chat, error) {
	providers, err := e.chosen("")
	if err != nil {
		return control.Chat{}, err
	}
	var all []session.Listing
	for _, p := range providers {
		all = append(all, p.Sessions.Listings()...)
	}
	slices.SortStableFunc(all, func(a, b session.Listing) int { return cmp.Compare(b.MessageAt, a.MessageAt) })
	var found session.Listing
	if query.ID != "" {
		found, err = withID(all, query.ID)
	} else {
		found, err = e.latestIn(all, query.Folder)
	}
	if err != nil {
		return control.Chat{}, err
	}
	if err := cmp.Or(e.checkKind(found), checkBookmark(found)); err != nil {
		return control.Chat{}, fmt.Errorf("conversation %s cannot be resumed: %w", found.ID, err)
	}
	return control.Chat{ID: found.ID, Client: found.Client, Title: found.Title, Bookmark: found.Bookmark}, nil
}

func withID(all []session.Listing, start string) (found session.Listing, err error) {
	var ids []string
	for _, l := range all {
		if strings.HasPrefix(l.ID, strings.ToLower(start)) {
			found, ids = l, append(ids, l.ID)
		}
	}
	switch len(ids) {
	case 0:
		return found, fmt.Errorf("there is no conversation %q; `gateway sessions` lists them", start)
	case 1:
		return found, nil
	default:
		return found, fmt.Errorf("%q starts the ids of %d conversations, such as %s and %s; give more of it", start, len(ids), ids[0], ids[1])
	}
}

// latestIn takes conversations with the latest first.
func (e *Engine) latestIn(all []session.Listing, folder string) (session.Listing, error) {
	here := private.Resolve(folder)
	for _, l := range all {
		if filepath.IsAbs(l.Bookmark.Folder) && private.Resolve(l.Bookmark.Folder) == here && e.checkKind(l) == nil {
			return l, nil
		}
	}
	// One with no bookmark may be this folder's, and the user is told why it cannot be resumed.
	for _, l := range all {
		if l.Bookmark.Folder == "" && l.Role == turn.Chat && l.Project == turn.Label(filepath.Base(here)) {
			return l, nil
		}
	}
	return session.Listing{}, fmt.Errorf("there is no conversation to resume in %q; `gateway sessions` lists those of every folder", folder)
}

// checkKind says why a conversation is not of a kind that a client can reopen.
func (e *Engine) checkKind(l session.Listing) error {
	// The first release saved no client's name.
	known := l.Client == "" || slices.ContainsFunc(e.options.Dialects, func(d client.Dialect) bool { return d.Name == l.Client })
	switch {
	case l.Role != turn.Chat && l.Parent != "":
		return fmt.Errorf("it is a %s of another conversation; run `gateway resume %s` for that one", l.Role, l.Parent)
	case l.Role != turn.Chat:
		return fmt.Errorf("it is a %s of another conversation; resume that one", l.Role)
	case l.Name != "" || !known:
		return errors.New("it came from a script, or from an agent that the gateway cannot reopen; go on with it in that program")
	case !l.Resumable:
		return errors.New("it is in live mode, which saves nothing; go on with it in its client, and see `gateway setup codex --resumable`")
	default:
		return nil
	}
}

// plainID is an id that can be a client's argument. It came in a header, so it could be anything.
var plainID = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,127}$`)

func checkBookmark(l session.Listing) error {
	bookmark := l.Bookmark
	byHand := "reopen it from " + cmp.Or(l.Client, "its client") + "'s own list of chats"
	switch info, err := os.Stat(bookmark.Folder); {
	case bookmark.Conversation == "":
		return fmt.Errorf("its folder and its client's id are not saved, as in earlier releases; %s, and its next message saves them", byHand)
	case !plainID.MatchString(bookmark.Conversation):
		return fmt.Errorf("the id that its client sent is not safe to put in a command; %s", byHand)
	case !filepath.IsAbs(bookmark.Folder):
		return fmt.Errorf("its client did not name its folder; %s", byHand)
	case err != nil || !info.IsDir():
		return fmt.Errorf("its folder %q has gone; put that back, or %s", bookmark.Folder, byHand)
	default:
		return nil
	}
}
