package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/records/ended"
	"gateway/engine/resume"
	"gateway/engine/turn"
)

// A conversation is what outlives a session: its saved state, its transcript and its
// record. Only the session's goroutine uses it.
type conversation struct {
	key     ended.Key
	home    grok.Home
	shelf   *resume.Shelf
	journal *resume.Journal
	store   *ended.Store

	rules     continuity.Rules
	saved     resume.Saved
	workspace *grok.Workspace // nil until it is claimed
	parent    *origin         // set until a fork has been made or ruled out
	bookmark  turn.Bookmark   // as this session last stored it
	// resumed is set when it had saved state, and damaged when that was of no use.
	resumed, damaged bool

	// record is what the store said before this session, and recordErr why that is unknown.
	record    ended.Record
	recordErr error
	// recorded is set once the store says that it is running here.
	recorded bool
}

func (c *conversation) id() string { return c.key.ID() }

func (c *conversation) resumable() bool { return c.rules == continuity.Resumable }

// sideQuestion reports whether the conversation is a fork for one answer.
func (c *conversation) sideQuestion() bool { return c.saved.About.Role == turn.SideQuestion }

// transient reports whether the conversation's id is of the gateway's making. It needs no
// record, since no client could come back under that id and be charged twice.
func (c *conversation) transient() bool { return c.saved.About.Name != "" || c.sideQuestion() }

// open finds out what is known of the conversation, and leaves no trace.
func (c *conversation) open(ctx context.Context, req *turn.Request) error {
	if err := c.load(); err != nil {
		return err
	}
	if !c.resumed && req.Nameless == "" {
		c.record, c.recordErr = c.store.Lookup(ctx, c.key)
	}
	if c.record.Reason == ended.Running {
		return turn.ErrConcurrent
	}
	if req.Parent != "" && c.resumable() && !c.resumed {
		c.parent = loadOrigin(c.shelf, c.store.Key(req.Parent).ID())
	}
	c.describe(req)
	return nil
}

// load reads what is saved. A conversation that was resumable stays so.
func (c *conversation) load() (err error) {
	c.saved, err = c.shelf.Load(c.id())
	c.saved.State.Cooled()
	c.resumed, c.damaged = c.saved.State.Started(), errors.Is(err, turn.ErrStateDamaged)
	if c.resumed || c.damaged {
		c.rules, err = continuity.Resumable, nil
	}
	return err
}

// describe fills in what people see of the conversation.
func (c *conversation) describe(req *turn.Request) {
	about := &c.saved.About
	about.Project, about.Role = cmp.Or(req.Project(), about.Project), req.Role
	about.Client = req.ClientName()
	if req.Nameless != "" {
		about.Name, about.Passing = req.Conversation, about.Passing || !c.resumed
	}
	if req.Role != turn.Chat && req.Parent != "" {
		about.Parent = short(c.store.Key(req.Parent).ID())
	}
	if c.resumed {
		about.Title = c.home.Titles(c.id())[c.id()]
	}
	if about.Title == "" {
		about.Title = titleOf(req, c.parent != nil || req.Role != turn.Chat)
	}
}

// notePrivacy leaves agents out. Some ask with every request, and their users expect to resume.
func (c *conversation) notePrivacy(req *turn.Request) {
	if about := &c.saved.About; req.Private && about.Name != "" && !about.Private {
		about.Private = !req.FromAgent()
	}
}

// titleOf is the user's first message. A fork shares that with a parent that is
// in the list too, so it takes the newest.
func titleOf(req *turn.Request, newest bool) (title string) {
	for i := range req.History {
		if it, _ := req.History[i].Get(); (it.Typed() || it.Cue == turn.Asked) && !continuity.IsCarryOverPhrase(it.Words()) {
			title = turn.Label(strings.Join(strings.Fields(fmt.Sprintf("%.400s", wordsOf(it))), " "))
			if !newest && title != "" {
				break
			}
		}
	}
	return title
}

// wordsOf stands in for a message that has none of its own.
func wordsOf(it turn.Item) string {
	if words := it.Words(); words != "" || len(it.Parts) == 1 && it.Text() == "" { // its words may follow as an item of their own
		return words
	}
	if turn.HasAttachment(it.Parts) {
		return "An image"
	}
	return it.Text()
}

// lost says how the conversation lost its session, if that is why it has none.
func (c *conversation) lost() *turn.Failure {
	switch {
	case c.saved.State.Started():
		return nil
	case c.damaged:
		return turn.ErrStateDamaged
	case c.record.Reason != "":
		return c.record.Reason.Refusal()
	default:
		return nil
	}
}

// save and saveStep do nothing for a conversation that cannot be resumed.
func (c *conversation) save() error     { return c.saveWith(c.journal.Save) }
func (c *conversation) saveStep() error { return c.saveWith(c.journal.SaveStep) }

func (c *conversation) saveWith(write func(resume.Saved) error) error {
	if !c.resumable() {
		return nil
	}
	return write(c.saved)
}

// recover checks the state that a new process would start from against its transcript,
// and returns what that cannot be trusted for.
func (c *conversation) recover() turn.Lack {
	if c.parentEdited() {
		c.parent = loadOrigin(c.shelf, c.parent.id)
	}
	switch {
	case c.saved.State.Started():
		return c.shelf.Recover(c.id(), &c.saved)
	case c.parent != nil:
		return c.shelf.Check(c.parent.id, &c.parent.Saved)
	default:
		return 0
	}
}
