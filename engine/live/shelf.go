package live

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"gateway/engine/continuity"
	"gateway/engine/grok"
	"gateway/engine/plumbing/private"
	"gateway/engine/records/ended"
	"gateway/engine/turn"
)

const savedVersion = 1

// saved is all that is needed to resume a conversation: hashes and ids.
//
// It is written before the model is given anything, and again before the caller
// is. A crash therefore leaves a file that says what was about to happen, and
// the CLI's own history says whether it did.
type saved struct {
	Version int              `json:"version"`
	Session string           `json:"session"` // the CLI's id
	State   continuity.State `json:"state"`
	// Cuts are the CLI's ids of calls whose steps State no longer counts, and
	// which may still have to be cut from its history.
	Cuts []string `json:"cuts,omitempty"`
	// InFlight is a batch of results that the model has not answered yet.
	InFlight *sentBatch `json:"inFlight,omitzero"`
}

// answered records that the model has seen all that it was sent under a prompt.
func (s *saved) answered(prompt int) {
	s.State.Answered(prompt)
	s.InFlight = nil
}

type sentBatch struct {
	Results []sentResult `json:"results"`
	// Interjected are the marks of what went as an interjection.
	Interjected []int `json:"interjected"`
}

// A sentResult is one tool result, with the marks of all that it carried.
type sentResult struct {
	grok.Receipt `json:",inline"`
	Marks        []int `json:"marks"`
}

// Parked is a resumable conversation that has no process.
type Parked struct {
	ID       string
	Project  string // known only if it ran since the gateway started
	Model    string
	LastUsed time.Time
}

// A shelf is the folder of saved conversations. Only the holder of a
// conversation's workspace writes its file.
type shelf struct {
	home grok.Home

	mu     sync.Mutex // guards listed
	listed map[string]Parked
}

func (s *shelf) path(id string) string { return s.home.Own("resumable", id+".json") }

func (s *shelf) has(id string) bool {
	_, err := os.Stat(s.path(id))
	return err == nil
}

var errDamaged = turn.Refuse(turn.SessionLost).Saying(
	"This conversation's saved state is damaged or from a later release, so start a new conversation.")

// load returns the zero value when nothing is saved.
func (s *shelf) load(id string) (saved, error) {
	var loaded saved
	data, err := private.ReadFile(s.path(id))
	if err != nil || data != nil && (json.Unmarshal(data, &loaded) != nil || loaded.Version != savedVersion) {
		return saved{}, errDamaged
	}
	return loaded, nil
}

func (s *shelf) save(id string, state saved) error {
	state.Version = savedVersion
	data, err := json.Marshal(state)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(s.path(id)), 0o700)
	}
	if err == nil {
		err = private.WriteFile(s.path(id), data)
	}
	if err != nil {
		return turn.Failf(turn.Temporary, "The gateway cannot save this conversation (%v), so mend that and send the message again.", err)
	}
	return nil
}

func (s *shelf) remove(id string) {
	leftovers, _ := os.ReadDir(filepath.Dir(s.path(id)))
	for _, file := range leftovers {
		if strings.HasPrefix(file.Name(), id) {
			_ = os.Remove(s.home.Own("resumable", file.Name()))
		}
	}
}

func (s *shelf) expired(id string) bool {
	info, err := os.Stat(s.path(id))
	if err != nil {
		return false
	}
	age := time.Since(info.ModTime())
	if age < -time.Hour || age > ended.SuspectAge { // the clock was wrong then, or is now
		_ = os.Chtimes(s.path(id), time.Time{}, time.Now())
		return false
	}
	return age > ended.Retention
}

var savedName = regexp.MustCompile(`^[0-9a-f]{32}\.json$`)

func (s *shelf) ids() []string {
	files, _ := os.ReadDir(s.home.Own("resumable"))
	var ids []string
	for _, file := range files {
		if savedName.MatchString(file.Name()) {
			ids = append(ids, strings.TrimSuffix(file.Name(), ".json"))
		}
	}
	return ids
}

// label remembers what a conversation's session was showing.
func (s *shelf) label(id string, view View) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listed == nil {
		s.listed = map[string]Parked{}
	}
	s.listed[id] = Parked{ID: view.ID, Project: view.Project, Model: view.Model}
}

// list reads each file once, since it is called for every change of status.
func (s *shelf) list() []Parked {
	s.mu.Lock()
	defer s.mu.Unlock()
	var list []Parked
	listed := map[string]Parked{}
	for _, id := range s.ids() {
		info, err := os.Stat(s.path(id))
		if err != nil {
			continue
		}
		p, known := s.listed[id]
		if !known {
			loaded, _ := s.load(id) // a damaged one can still be forgotten
			p = Parked{ID: short(id), Model: loaded.State.Setup.Model}
		}
		p.LastUsed = info.ModTime()
		listed[id], list = p, append(list, p)
	}
	s.listed = listed
	slices.SortFunc(list, func(a, b Parked) int { return b.LastUsed.Compare(a.LastUsed) })
	return list
}
