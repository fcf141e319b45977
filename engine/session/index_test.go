package session

import (
	"fmt"
	"testing"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/records/ended"
	"gateway/engine/resume"
	"gateway/engine/turn"
)

func TestTheIndexFollowsAConversationAndBoundsABatch(t *testing.T) {
	x, first, second := newIndex(), continuity.Digest{1}, continuity.Digest{2}
	x.put("moved", continuity.Keys{Latest: []continuity.Digest{first}})
	x.put("moved", continuity.Keys{Latest: []continuity.Digest{second}, Earlier: []continuity.Digest{first}})
	for n := range 100 {
		x.put(fmt.Sprint(n), continuity.Keys{Latest: []continuity.Digest{first}})
	}
	if at, past := x.find(first, continuity.Digest{}); len(at) != maxAlike-1 || at[0] != "99" || fmt.Sprint(past) != "[moved]" {
		t.Errorf("got %v and %v", at, past)
	}
	x.remove("moved")
	if at, _ := x.find(second, continuity.Digest{}); at != nil || len(x.byKey) != 1 {
		t.Errorf("got %v, with %d keys", at, len(x.byKey))
	}
}

func BenchmarkIdentify(b *testing.B) {
	for _, saved := range []int{10, 10_000} {
		b.Run(fmt.Sprint(saved, "-saved"), func(b *testing.B) {
			store := ended.Open("grok", b.TempDir())
			r := NewRegistry(Options{Home: grok.Home(b.TempDir()), Store: store})
			var req turn.Request
			for n := range saved {
				name, answer := newName(), turn.Message(turn.Assistant, "ok")
				req = turn.Request{History: turn.HistoryOf(turn.Message(turn.User, fmt.Sprint(n)))}
				plan, err := continuity.Decide(continuity.Situation{State: new(continuity.State)}, &req)
				if err == nil {
					plan.Next.Replied([]turn.Item{answer}, continuity.Idle, "")
					err = r.shelf.Journal(store.Key(name).ID()).SaveStep(resume.Saved{State: plan.Next})
				}
				if err != nil {
					b.Fatal(err)
				}
				r.index.put(name, plan.Next.Keys())
				req.History = append(req.History, turn.HistoryOf(answer, turn.Message(turn.User, "more"))...)
			}
			for b.Loop() {
				if m, err := r.matches(&req); err != nil || len(m.at) != 1 {
					b.Fatal(m, err)
				}
			}
		})
	}
}
