package continuity

import (
	"slices"

	"gateway/engine/turn"
)

// An alignment lays a request's history beside a state's marks.
type alignment struct {
	// matched has one mark for each of the first items of the history.
	matched []Mark
	// missing are the marks after the last match.
	missing []Mark
	// early are new results that stand among the calls of a step. A client that
	// is killed during a step puts one after each call.
	early []turn.Item
	// rewritten are the indexes of the items that match in their gist alone.
	rewritten []int
	// tail is the items after the last match.
	tail []turn.Item
}

// align walks both lists, passing over marks that optional allows. It compares
// raw bytes first, and decodes an item only where those differ. With a test it takes
// rewritten items too, but only once some work of the model's has matched after them.
func align(marks []Mark, history turn.History, optional func(i int) bool, rewritten rewriteTest) (alignment, error) {
	a := alignment{matched: make([]Mark, 0, len(history)+4), missing: marks}
	sure, inDoubt := a, false
	next := 0 // the first mark after the last match
	for i := range history {
		found, mark, err := find(marks, next, &history[i], optional)
		if err != nil {
			return a, err
		}
		if found >= 0 {
			next = found + 1
		} else if !a.admit(&mark, marks, next, &history[i]) {
			if it, _ := history[i].Get(); rewritten != nil {
				found, mark = findRewritten(marks, next, it, optional, rewritten)
			}
			if found < 0 {
				break
			}
			next, mark.raw, a.rewritten, inDoubt = found, history[i].Sum(), append(a.rewritten, i), true
		}
		a.matched, a.missing = append(a.matched, mark), marks[next:]
		if inDoubt = inDoubt && (!mark.Kind.FromModel() || !mark.counts()); !inDoubt {
			sure = a
		}
	}
	return sure.ending(history)
}

// admit takes in an item that has no mark, if it changes nothing of what the model has seen.
func (a *alignment) admit(mark *Mark, marks []Mark, next int, item *turn.Lazy[turn.Item]) bool {
	if mark.Kind == turn.Output && amongCalls(marks, next) {
		it, _ := item.Get() // find has reported any error
		mark.Prompt, a.early = owed, append(a.early, it)
		return true
	}
	return mark.Kind == turn.Reasoning && next < len(marks) // we did not send it, and it is harmless
}

// ending takes the rest of a history as the tail.
func (a alignment) ending(history turn.History) (alignment, error) {
	for i := len(a.matched); i < len(history); i++ {
		it, err := history[i].Get()
		if err != nil {
			return a, err
		}
		a.tail = append(a.tail, it)
	}
	return a, nil
}

// amongCalls reports whether marks[next] is a further call of the step before it.
func amongCalls(marks []Mark, next int) bool {
	return next > 0 && next < len(marks) && marks[next-1].Kind == turn.Call && marks[next].Kind == turn.Call
}

func (m Mark) isEarlyResult() bool { return m.Kind == turn.Output && m.Prompt == owed }

// results is all that may hold the results of the open calls.
func (a alignment) results() []turn.Item { return slices.Concat(a.early, a.tail) }

// find looks for an item's mark, from marks[next] up to the first that is not
// optional. Without one it returns -1 and a new mark.
func find(marks []Mark, next int, item *turn.Lazy[turn.Item], optional func(int) bool) (int, Mark, error) {
	sum := item.Sum()
	if next < len(marks) && sum != 0 && marks[next].raw == sum {
		return next, marks[next], nil
	}
	it, err := item.Get()
	if err != nil || next == len(marks) {
		return -1, Mark{Kind: it.Kind}, err
	}
	d := digestItem(it)
	for i := next; i < len(marks); i++ {
		if mark := marks[i]; mark.Digest == d || mark.joined == d || mark.Ref == d {
			mark.raw = sum
			return i, mark, nil
		}
		// Searches and references to reasoning are all alike, so one must not reach past any words.
		if !optional(i) || it.Kind == turn.Reasoning && it.Text() == "" && marks[i].Kind != turn.Reasoning {
			break
		}
	}
	mark := markOf(it, neverTold)
	mark.raw = sum
	return -1, mark, nil
}

// lastMatched is the newest matched mark that counts.
func (a alignment) lastMatched() Mark {
	for _, m := range slices.Backward(a.matched) {
		if m.counts() {
			return m
		}
	}
	return Mark{}
}

// takeResults splits the tail into the results of the given calls and the
// rest. Each call needs a result, ahead of anything but context.
func takeResults(tail []turn.Item, calls []string) (rest []turn.Item, ok bool) {
	open := make(map[string]bool, len(calls))
	for _, id := range calls {
		open[id] = true
	}
	for _, it := range tail {
		switch {
		case it.Kind == turn.Output && open[it.CallID]:
			delete(open, it.CallID)
		case len(open) > 0 && (it.Typed() || it.Kind.FromModel()):
			return nil, false
		case it.Kind != turn.Reasoning:
			rest = append(rest, it)
		}
	}
	return rest, len(open) == 0
}

// hasOpenCall finds a call with no result after it.
func hasOpenCall(items []turn.Item) bool {
	open := map[string]bool{}
	for _, it := range items {
		switch it.Kind {
		case turn.Call:
			open[it.CallID] = true
		case turn.Output:
			delete(open, it.CallID)
		default:
		}
	}
	return len(open) > 0
}

// withoutRemarks drops the further outputs of tools that report as they go.
// They name their tool, which tells them from a result that was sent twice.
func withoutRemarks(tail, rest []turn.Item) []turn.Item {
	reporting := map[string]bool{}
	for _, it := range tail {
		reporting[it.CallID] = reporting[it.CallID] || it.Kind == turn.Output && it.Source != ""
	}
	return slices.DeleteFunc(slices.Clone(rest), func(it turn.Item) bool { return it.Kind == turn.Output && reporting[it.CallID] })
}

// isReview recognises the findings of a review, which come from another
// conversation.
func isReview(previous, it turn.Item) bool {
	return it.Kind == turn.Assistant && previous.Cue == turn.Findings
}

// hasHistory reports whether items hold more than messages.
func hasHistory(items []turn.Item) bool {
	return slices.ContainsFunc(items, func(it turn.Item) bool { return !it.Kind.IsMessage() })
}

// isUsers reports whether an item is a request of the user's, typed or not.
func isUsers(it turn.Item) bool { return it.Typed() || it.Cue == turn.Asked }

func hasUser(items []turn.Item) bool { return slices.ContainsFunc(items, turn.Item.Typed) }

// hasNews reports whether items give the model anything to answer.
func hasNews(items []turn.Item) bool {
	return slices.ContainsFunc(items, func(it turn.Item) bool { return it.Kind != turn.Blank })
}

func hasCue(items []turn.Item, cue turn.Cue) bool {
	return slices.ContainsFunc(items, func(it turn.Item) bool { return it.Cue == cue })
}
