package wire

import (
	"gateway/engine/turn"
)

// maxStops is four times what OpenAI allows, and bounds the search.
const maxStops = 16

// CheckStops refuses stop sequences that are too many.
func CheckStops(stops []string, path string) error {
	if len(stops) > maxStops {
		return Invalid("%s has more than %d sequences", path, maxStops)
	}
	return nil
}

// StopAt ends a reply at the first of some sequences, which the CLI cannot do. Each
// message is held back until it is whole.
func StopAt(stops []string, e Encoder) Encoder {
	if len(stops) == 0 {
		return e
	}
	return &stopper{Encoder: e, stops: stops}
}

type stopper struct {
	Encoder
	stops []string
	met   string
}

func (s *stopper) Add(ev turn.Event) {
	switch {
	case ev.End != nil && s.met != "":
		end := *ev.End
		end.Stop, end.Sequence = turn.StopEndTurn, s.met
		s.Encoder.Add(turn.Event{End: &end})
	case s.met != "", ev.Delta != "" && ev.Kind == turn.Assistant:
	case ev.Item != nil && ev.Item.Kind == turn.Assistant:
		var text string
		text, s.met = turn.CutAtStop(ev.Item.Text(), s.stops)
		s.Encoder.Add(turn.Event{Kind: turn.Assistant, Delta: text})
		s.Encoder.Add(turn.Event{Item: new(turn.Message(turn.Assistant, text))})
	default:
		s.Encoder.Add(ev)
	}
}
