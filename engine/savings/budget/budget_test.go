package budget

import (
	"math"
	"testing"
	"time"
)

func TestTheRiseSinceAMessageIsSharedByCost(t *testing.T) {
	b, now := New(), time.Now()
	want := func(conversation string, points float64) {
		t.Helper()
		if got, _ := b.Used(conversation); math.Abs(got-points) > 0.001 {
			t.Errorf("%s has used %v, want %v", conversation, got, points)
		}
	}
	b.Add("a", 1000)
	b.Begin("a", now)
	b.Add("a", 3)
	b.Read(5, now.Add(-time.Second)) // it was under way before the message
	b.Read(20, now)
	want("a", 0)
	b.Add("a one-shot run", 1)
	b.Read(32, now)
	want("a", 9)

	b.Begin("b", now)
	b.Read(2, now) // a new week
	b.Add("b", 4)
	b.Read(10, now)
	want("a", 3)
	want("b", 8)
	b.Join("its sub-agent", "a")
	b.Add("its sub-agent", 8)
	want("a", 5.5)
	b.Begin("a", now.Add(time.Second))
	want("a", 0)
}
