package continuity

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"

	"gateway/engine/turn"
)

// maxEarlier is how many replies back a history can be edited and still be found.
const maxEarlier = 3

// Keys are what a request that names no conversation can find one by.
type Keys struct {
	// Latest name the conversation as it stands, and Earlier a point to branch off at.
	Latest  []Digest `json:"latest"`
	Earlier []Digest `json:"earlier"`
	// Tools tells apart conversations that have said the same.
	Tools Digest `json:"tools"`
}

// A Trail is the keys of a history that ends in a reply.
type Trail struct {
	// Exact stands for all of it.
	Exact Digest
	// Gist leaves out the instructions and the context, so it needs State.ContextBeyond too.
	Gist Digest
	// Ending stands for the reply and what it answers, and needs State.ShrunkTo.
	Ending Digest
}

// A tracer makes Trails as a history goes by.
type tracer struct {
	exact, gist []byte
	ending      [2]Digest
}

func newTracer(instructions Digest) *tracer { return &tracer{exact: appendField(nil, instructions)} }

// appendField lays a field out as digest does.
func appendField(fields []byte, d Digest) []byte {
	return append(binary.BigEndian.AppendUint64(fields, uint64(len(d))), d[:]...)
}

func (t *tracer) add(m Mark) {
	if m.Kind == turn.Reasoning || m.Loose && m.Kind == turn.Assistant {
		return
	}
	t.exact = appendField(t.exact, m.Digest)
	if m.Loose {
		return
	}
	gist := m.gist()
	if t.ending = [2]Digest{t.ending[1], gist}; m.Kind != turn.User { // only an id of ours would vouch for the rest
		gist = m.Digest
	}
	t.gist = append(t.gist, gist[:]...)
}

func (t *tracer) trail() Trail {
	exact, gist := sha256.Sum256(t.exact), sha256.Sum256(t.gist)
	return Trail{Digest(exact[:]), Digest(gist[:]), digest("ending", string(t.ending[0][:]), string(t.ending[1][:]))}
}

// Keys are made of the history up to a reply, and of that reply's id.
func (s *State) Keys() Keys {
	var (
		t        = newTracer(s.Setup.Instructions)
		earlier  []tracer
		replying bool
	)
	for _, m := range s.Marks {
		if replying && !m.Kind.FromModel() {
			earlier = append(earlier[max(len(earlier)-maxEarlier+1, 0):], *t)
		}
		t.add(m)
		replying = m.Kind.FromModel()
	}
	latest := t.trail()
	keys := Keys{Latest: []Digest{latest.Exact, latest.Gist, latest.Ending}, Tools: s.Setup.Tools}
	for _, t := range earlier {
		trail := t.trail()
		keys.Earlier = append(keys.Earlier, trail.Exact, trail.Gist, trail.Ending)
	}
	for i, reply := range s.Replies {
		if i == len(s.Replies)-1 {
			keys.Latest = append(keys.Latest, reply.ID)
		} else {
			keys.Earlier = append(keys.Earlier, reply.ID)
		}
	}
	return keys
}

// ToolsKey is what Keys.Tools would be for a request.
func ToolsKey(req *turn.Request) Digest {
	tools, _ := req.Tools.Get() // the planner reports any error
	return digestTools(tools)
}

// TrailOf is that of a request's history up to its last reply, which may be none.
func TrailOf(req *turn.Request) (Trail, error) {
	instructions, start, err := Instructions(req)
	if err != nil {
		return Trail{}, err
	}
	t := newTracer(digest(instructions))
	for i, end := start, req.History.AfterModel(); i < end; i++ {
		it, err := req.History[i].Get()
		if err != nil {
			return Trail{}, err
		}
		it.Loose = it.Loose || it.Lax && it.Kind == turn.Assistant && strings.TrimSpace(it.Text()) == ""
		t.add(markOf(it, 0))
	}
	return t.trail(), nil
}

// RetryKey is the same for a request and its retry.
func RetryKey(req *turn.Request, trail Trail) Digest {
	fields := []string{string(trail.Exact[:])}
	for i := req.History.AfterModel(); i < len(req.History); i++ {
		it, _ := req.History[i].Get() // the planner reports any error
		d := digestItem(it)
		fields = append(fields, string(d[:]))
	}
	return digest(fields...)
}

// ContextBeyond is the blocks that a request lacks ahead of its last reply, and that the state had
// there. They do not fit if the request has one that the state never had.
func (s *State) ContextBeyond(req *turn.Request) (beyond Blocks, fits bool) {
	var (
		items []turn.Item
		own   State
	)
	_, start, _ := Instructions(req) // TrailOf has found any error
	for i, end := start, req.History.AfterModel(); i < end; i++ {
		it, _ := req.History[i].Get()
		items, own.Marks = append(items, it), append(own.Marks, markOf(it, 0))
	}
	has, left := own.knownBlocks(), extentOf(own.Marks).items
	for _, m := range s.Marks {
		if m.counts() {
			left--
		}
		if left <= 0 {
			break
		}
		beyond += Blocks(strings.Join(slices.DeleteFunc(m.Blocks.names(), func(name string) bool { return has[name] }), ""))
	}
	return beyond, len(s.unseenContext(items)) == 0
}
