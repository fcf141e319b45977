package skills

import (
	"context"
	"crypto/sha256"
	"encoding/json/v2"
	"fmt"
	"path/filepath"
	"slices"

	"gateway/engine/plumbing/private"
)

// Confirmations is how many conversations must show a fix before it is stated.
const Confirmations = 3

// The store keeps the most recently seen facts within these bounds.
const (
	// A confirmed fact is not seen again once the model heeds it, so a project
	// has this much room for those and as much again for the rest.
	maxPerProject = 12
	maxFacts      = 300
	maxPathBytes  = 1024
)

// A Fact is a fix that was seen in a project.
type Fact struct {
	Project string `json:"project"`
	Fix     `json:",embed"`
	// Seen holds a hash of each conversation that showed it.
	Seen []string `json:"seen"`
}

// ID is a short, stable name for the fact.
func (f Fact) ID() string { return shortHash(f.Project + "\x00" + f.Failed + "\x00" + f.Worked) }

func shortHash(text string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(text))) }

type file struct {
	Version int    `json:"version"`
	Facts   []Fact `json:"facts"` // newest first
}

// A Store is the file of facts in a state folder.
type Store struct{ path string }

// Open returns the store of a state folder.
func Open(stateDir string) Store { return Store{filepath.Join(stateDir, "skills.json")} }

// Facts lists every fact, confirmed or not.
func (s Store) Facts() ([]Fact, error) {
	data, err := private.ReadFile(s.path)
	if data == nil || err != nil {
		return nil, err
	}
	var f file
	if json.Unmarshal(data, &f) != nil || f.Version != 1 {
		return nil, fmt.Errorf("%s is damaged, or from a later release; delete it to start again", s.path)
	}
	return f.Facts, nil
}

// Lessons words a project's confirmed facts, in an order that does not change.
func (s Store) Lessons(project string) []string {
	facts, _ := s.Facts() // a conversation can do without them
	var lessons []string
	for _, f := range facts {
		if f.Project == project && len(f.Seen) >= Confirmations {
			lessons = append(lessons, f.Lesson())
		}
	}
	slices.Sort(lessons)
	return lessons
}

// Learn takes in what a conversation has just shown.
func (s Store) Learn(ctx context.Context, project, conversation string, o Observation) error {
	if len(o.Fixes)+len(o.Worked)+len(o.Missing) == 0 || len(project) > maxPathBytes {
		return nil
	}
	contradicted := func(f Fact) bool { return f.Project == project && o.contradicts(f.Fix) }
	if facts, err := s.Facts(); err != nil || len(o.Fixes) == 0 && !slices.ContainsFunc(facts, contradicted) {
		return err
	}
	return s.update(ctx, func(facts []Fact) []Fact {
		facts = slices.DeleteFunc(facts, contradicted)
		for _, fix := range o.Fixes {
			facts = confirm(facts, Fact{Project: project, Fix: fix}, shortHash(conversation))
		}
		return bound(facts)
	})
}

func bound(facts []Fact) []Fact {
	type share struct {
		project   string
		confirmed bool
	}
	kept := map[share]int{}
	facts = slices.DeleteFunc(facts, func(f Fact) bool {
		s := share{f.Project, len(f.Seen) >= Confirmations}
		kept[s]++
		return kept[s] > maxPerProject
	})
	return facts[:min(len(facts), maxFacts)]
}

func confirm(facts []Fact, fact Fact, conversation string) []Fact {
	if i := slices.IndexFunc(facts, func(f Fact) bool { return f.ID() == fact.ID() }); i >= 0 {
		fact = facts[i]
		facts = slices.Delete(facts, i, i+1)
	}
	if len(fact.Seen) < Confirmations && !slices.Contains(fact.Seen, conversation) {
		fact.Seen = append(fact.Seen, conversation)
	}
	return slices.Insert(facts, 0, fact)
}

// Forget deletes the fact with an id, or every fact if the id is empty, and
// returns how many went.
func (s Store) Forget(ctx context.Context, id string) (forgotten int, err error) {
	err = s.update(ctx, func(facts []Fact) []Fact {
		before := len(facts)
		facts = slices.DeleteFunc(facts, func(f Fact) bool { return id == "" || f.ID() == id })
		forgotten = before - len(facts)
		return facts
	})
	return forgotten, err
}

func (s Store) update(ctx context.Context, change func([]Fact) []Fact) error {
	unlock, err := private.Guard(ctx, s.path)
	if err != nil {
		return err
	}
	defer unlock()
	facts, err := s.Facts()
	if err != nil {
		return err
	}
	data, err := json.Marshal(file{Version: 1, Facts: change(facts)})
	if err != nil {
		return err
	}
	private.SweepTemps(s.path)
	return private.WriteFile(s.path, data)
}
