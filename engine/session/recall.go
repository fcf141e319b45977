package session

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"

	"gateway/engine/grok/clearing"
	"gateway/engine/grok/toolhost"
	"gateway/engine/prompt"
	"gateway/engine/turn"
)

// ownAnswer is the gateway's answer to a call that the caller is not to hear of, or nil.
func (s *session) ownAnswer(entry toolhost.Entry, input jsontext.Value) []turn.Part {
	_, callers := s.process.Host.Find(entry.Alias)
	if entry.Alias == toolhost.Recall && s.process.Host.Recalls {
		if parts, found := s.recall(input); found || !callers {
			return parts
		}
	}
	if ids := clearing.Mentions(input); len(ids) > 0 {
		if _, given := s.transcript().Archive().Find(ids); given {
			return []turn.Part{{Text: prompt.HoldsPlaceholder}}
		}
	}
	return s.process.correction(entry, input)
}

// recall gives a piece back, unless that would double the price of the next model call.
func (s *session) recall(input jsontext.Value) (_ []turn.Part, found bool) {
	var in struct {
		ID string `json:"id"`
	}
	_ = json.Unmarshal(input, &in) // then there is no such id
	ids := clearing.Mentions([]byte(in.ID))
	ids[in.ID] = true
	piece, found := s.transcript().Archive().Find(ids)
	if !found {
		return []turn.Part{{Text: prompt.NothingToRecall}}, false
	}
	result := turn.Item{Parts: piece.Parts()}
	if s.job != nil && s.saved.Context.Tokens+result.Tokens() > lastCeiling(s.job.model) {
		return []turn.Part{{Text: prompt.NoRoomToRecall}}, true
	}
	s.saved.Context.Tokens += result.Tokens()
	return result.Parts, true
}

// correction answers a wrong call to a rare tool with that tool's whole text. It does so
// once, after which the caller is the judge.
func (p *process) correction(entry toolhost.Entry, input jsontext.Value) []turn.Part {
	if !entry.Rare || slices.Contains(p.corrected, entry.Alias) {
		return nil
	}
	fault := entry.Fault(input)
	if fault == "" {
		return nil
	}
	p.corrected = append(p.corrected, entry.Alias)
	return []turn.Part{{Text: prompt.Correction(entry, fault)}}
}
