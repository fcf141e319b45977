package turn

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func outline(events []Event) (lines []string) {
	for _, e := range events {
		switch {
		case e.End != nil:
			lines = append(lines, "end "+string(e.End.Stop))
		case e.Item != nil:
			lines = append(lines, "item "+e.Item.Text()+e.Item.CallID)
		default:
			lines = append(lines, e.Delta)
		}
	}
	return lines
}

func TestAReplyFinishesEachItemBeforeTheNext(t *testing.T) {
	r := NewReply()
	r.Say(Reasoning, "hm")
	r.Say(Assistant, "")
	r.Say(Reasoning, "m")
	r.Say(Assistant, "ok")
	r.Finish(StopEndTurn, nil, Item{Kind: Call, CallID: "a"}, Item{Kind: Call, CallID: "b"})
	<-r.Ready()
	want := []string{"hm", "m", "item hmm", "ok", "item ok", "item a", "item b", "end end_turn"}
	if got := outline(r.Take(nil)); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAFailureLeavesTheOpenItemAndIsTheLastEvent(t *testing.T) {
	r := NewReply()
	r.Say(Assistant, "half")
	r.Fail(ErrTemporary)
	r.Finish(StopEndTurn, nil)
	if got := outline(r.Take(nil)); !slices.Equal(got, []string{"half", "end "}) {
		t.Errorf("got %q", got)
	}
}

func TestASlowReaderGetsAllTheTextInFewEvents(t *testing.T) {
	r := NewReply()
	var said, heard strings.Builder
	for i := range 3 * maxBacklog {
		r.Say(Assistant, fmt.Sprint(i))
		fmt.Fprint(&said, i)
	}
	events := r.Take(nil)
	for _, e := range events {
		heard.WriteString(e.Delta)
	}
	if len(events) > maxBacklog || heard.String() != said.String() {
		t.Errorf("%d events carried %d of %d bytes", len(events), heard.Len(), said.Len())
	}
}

func TestAFloodIsCutOff(t *testing.T) {
	for name, delta := range map[string]string{"long text": strings.Repeat("x", 1<<20), "tiny items": "x"} {
		r, count := NewReply(), 0
		for r.Say([]Kind{Assistant, Reasoning}[count%2], delta) {
			count++
		}
		if count*max(len(delta), itemCost) > MaxReplyBytes+itemCost*2 {
			t.Errorf("%s: took %d items", name, count)
		}
	}
}

func TestStopReasonsPassThroughAnAllowList(t *testing.T) {
	for word, want := range map[string]Stop{
		"end_turn": StopEndTurn, "max_tokens": StopMaxTokens, "max_turn_requests": StopMaxRequests,
		"refusal": StopRefusal, "cancelled": StopCancelled, "": StopUnknown, "provider text": StopUnknown,
	} {
		if got := ParseStop(word); got != want {
			t.Errorf("%q gave %q", word, got)
		}
	}
}
