package live

import (
	"gateway/engine/continuity"
	"gateway/engine/grok"
)

// recover reads the saved state again, now that nobody else can change it, and
// squares it with what the last CLI had written down when it stopped.
func (s *session) recover() error {
	loaded, err := s.registry.shelf.load(s.id)
	if err != nil {
		return err
	}
	if !loaded.State.Started() {
		return grok.ErrNoTranscript // it was forgotten a moment ago
	}
	s.saved = loaded
	s.saved.State.Released()
	if s.saved.State.Phase == continuity.Unfinished {
		s.fallBack()
	}
	if s.saved.InFlight == nil {
		return nil
	}
	return s.audit(s.saved.InFlight)
}

// fallBack gives up the steps that the CLI never wrote down. It writes a moment
// after it acts, so a kill can cost it the last of them.
func (s *session) fallBack() {
	written := s.workspace.Written(s.saved.Session)
	if written == nil {
		return
	}
	cut, missing := s.saved.State.FallBack(func(call string) bool { return written[call] })
	if missing {
		s.saved.InFlight = nil
	}
	if cut != nil {
		s.saved.Cuts = append(s.saved.Cuts, cut.Call)
	}
}

// audit finds out what became of a delivery that was in flight.
func (s *session) audit(flight *sentBatch) error {
	receipts := make([]grok.Receipt, len(flight.Results))
	for i, p := range flight.Results {
		receipts[i] = p.Receipt
	}
	arrived, err := s.workspace.Audit(s.saved.Session, receipts)
	if err != nil {
		return err
	}
	for _, p := range flight.Results {
		if arrived.Results[p.CallID] {
			s.saved.State.Arrived(p.Marks)
		}
	}
	if arrived.Interjection {
		s.saved.State.Arrived(flight.Interjected)
	}
	s.saved.InFlight = nil
	return nil
}
