package resume

import (
	"errors"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/turn"
)

// Recover brings a saved conversation into line with what its last CLI had written
// down when it stopped. It returns what the transcript cannot be trusted for.
func (s *Shelf) Recover(id string, saved *Saved) turn.Lack {
	lacks := s.Check(id, saved)
	if lacks&turn.NoTranscript == 0 && saved.InFlight != nil && s.audit(id, saved) != nil {
		return turn.NoTranscript
	}
	return lacks
}

// Check is Recover for a conversation whose CLI may still be running. It leaves
// results in flight as they are.
func (s *Shelf) Check(id string, saved *Saved) turn.Lack {
	saved.State.Cooled()
	outline, err := s.home.Survey(id, saved.Session)
	transcript := continuity.Transcript(outline)
	switch {
	case errors.Is(err, grok.ErrUnknownLayout), errors.Is(err, grok.ErrNoHistory) && !saved.Legible:
		return turn.NoCut // the CLI can read it, if we cannot
	case err != nil || !transcript.Holds(&saved.State):
		return turn.NoTranscript
	}
	// The CLI writes a moment after it acts, so a kill can cost it the last steps.
	if cut, missing := saved.State.FallBack(transcript); missing {
		saved.InFlight = nil
		saved.Cut(cut)
	}
	return 0
}

// audit finds out what became of the results that were in flight.
func (s *Shelf) audit(id string, saved *Saved) error {
	flight := saved.InFlight
	receipts := make([]grok.Receipt, len(flight.Results))
	for i, result := range flight.Results {
		receipts[i] = result.Receipt
	}
	arrived, err := s.home.Audit(id, saved.Session, receipts)
	if err != nil {
		return err
	}
	for _, result := range flight.Results {
		if arrived.Results[result.CallID] {
			saved.State.Arrived(result.Marks)
		}
	}
	if arrived.Interjection {
		saved.State.Arrived(flight.Interjected)
	}
	saved.InFlight = nil
	return nil
}
