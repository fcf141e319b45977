package resume

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"os"

	"gateway/engine/continuity"
	"gateway/engine/plumbing/private"
)

// A file is one Saved, and then a line for each tool step's change to it. So a step's save
// costs the same however long the history is.

// maxChanges bounds what a reader has to replay.
const maxChanges = 200

// A change is a whole Saved, less the start of each long list, which it only counts.
type change struct {
	Saved     `json:",embed"`
	KeptMarks int `json:"keptMarks"`
	KeptTools int `json:"keptTools"`
	KeptSteps int `json:"keptSteps"`
}

// A Journal writes one conversation's file, for the holder of its workspace.
type Journal struct {
	shelf *Shelf
	id    string
	// written is what the file holds, in this many lines, or 0 if that is unknown.
	written continuity.State
	lines   int
}

// Journal returns one that has written nothing yet.
func (s *Shelf) Journal(id string) *Journal { return &Journal{shelf: s, id: id} }

// Save replaces the file, and waits for the disk.
func (j *Journal) Save(saved Saved) error { return j.rewrite(saved, private.WriteFile) }

// SaveStep does not wait for the disk. What a loss of power takes is carried over.
func (j *Journal) SaveStep(saved Saved) error {
	if j.lines == 0 || j.lines > maxChanges || j.add(saved) != nil {
		return j.rewrite(saved, private.WriteFileQuickly)
	}
	return nil
}

func (j *Journal) rewrite(saved Saved, write func(string, []byte) error) error {
	j.lines, j.written = 0, continuity.State{}
	err := j.shelf.save(j.id, saved, write)
	if err == nil {
		j.difference(saved)
	}
	return err
}

func (j *Journal) add(saved Saved) error {
	line, err := json.Marshal(j.difference(saved), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	file, err := os.OpenFile(j.shelf.path(j.id), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(append([]byte("\n"), line...))
	return errors.Join(err, file.Close())
}

// difference takes a Saved as written, and returns how that differs from the last.
func (j *Journal) difference(saved Saved) change {
	c, was := change{Saved: saved}, &j.written
	c.KeptMarks, c.State.Marks = follow(&was.Marks, saved.State.Marks)
	c.KeptTools, c.State.Tools = follow(&was.Tools, saved.State.Tools)
	c.KeptSteps, c.State.Steps = follow(&was.Steps, saved.State.Steps)
	j.lines++
	return c
}

// follow makes a copy equal to a list, and returns how much of it stayed and what came after.
func follow[T comparable](copied *[]T, list []T) (kept int, rest []T) {
	for kept < min(len(*copied), len(list)) && (*copied)[kept] == list[kept] {
		kept++
	}
	*copied = append((*copied)[:kept], list[kept:]...)
	return kept, list[kept:]
}

// replay reads a file. A last change that a kill cut short had not been acted on.
func replay(data []byte) (saved Saved, ok bool) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data))
	if json.UnmarshalDecode(decoder, &saved) != nil || saved.Version != version {
		return saved, false
	}
	for line := range bytes.Lines(bytes.TrimSpace(data[decoder.InputOffset():])) {
		var c change
		was := saved.State
		switch err := json.Unmarshal(line, &c); {
		case err != nil:
			return saved, errors.Is(err, io.ErrUnexpectedEOF) && !bytes.HasSuffix(line, []byte("\n"))
		case min(c.KeptMarks, c.KeptTools, c.KeptSteps) < 0 || c.KeptMarks > len(was.Marks) || c.KeptTools > len(was.Tools) || c.KeptSteps > len(was.Steps):
			return saved, false
		}
		c.State.Marks = append(was.Marks[:c.KeptMarks], c.State.Marks...)
		c.State.Tools = append(was.Tools[:c.KeptTools], c.State.Tools...)
		c.State.Steps = append(was.Steps[:c.KeptSteps], c.State.Steps...)
		saved = c.Saved
		saved.Version = version
	}
	return saved, true
}
