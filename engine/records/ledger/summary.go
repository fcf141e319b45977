package ledger

import (
	"bytes"
	"cmp"
	"encoding/json/v2"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gateway/engine/plumbing/private"
	"gateway/engine/turn"
)

// A Row is the sum of one day's entries that have something in common.
type Row struct {
	Day        string `json:"-"` // such as 2027-01-02
	Model      string `json:"model,omitzero"`
	Project    string `json:"project"`
	Session    string `json:"session,omitzero"`
	Client     string `json:"client,omitzero"`
	turn.Spend `json:",embed"`
}

// These are caches of each day's rows, which spare reading a year of lines. Deleting
// one loses nothing.
const (
	indexName        = "index.json"
	sessionIndexName = "sessions.json"
)

type dayTotals struct {
	Size    int64 `json:"size"`
	ModTime int64 `json:"modTime"`
	Rows    []Row `json:"rows"`
}

// Rows returns the whole ledger, by day, model and project.
func (l *Ledger) Rows() ([]Row, error) {
	return l.rows(indexName, func(e Entry) Row { return Row{Model: cmp.Or(e.Model, "unknown"), Project: e.Project} })
}

// SessionRows returns the whole ledger, by day, session, client and project.
func (l *Ledger) SessionRows() ([]Row, error) {
	return l.rows(sessionIndexName, func(e Entry) Row { return Row{Session: e.Session, Client: e.Client, Project: e.Project} })
}

// Entries returns all of one session's from a day on, oldest first.
func (l *Ledger) Entries(session, since string) (entries []Entry, err error) {
	rows, err := l.SessionRows()
	rows = slices.DeleteFunc(rows, func(r Row) bool { return r.Session != session || r.Day < since })
	for _, row := range slices.CompactFunc(rows, func(a, b Row) bool { return a.Day == b.Day }) {
		data, failure := os.ReadFile(filepath.Join(l.dir, row.Day+extension))
		for e := range entriesIn(data) {
			if e.Session == session {
				entries = append(entries, e)
			}
		}
		err = errors.Join(err, failure)
	}
	return entries, err
}

// entriesIn passes over a torn line.
func entriesIn(data []byte) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for line := range bytes.Lines(data) {
			var e Entry
			if json.Unmarshal(line, &e) == nil && !yield(e) {
				return
			}
		}
	}
}

func (l *Ledger) rows(indexName string, rowOf func(Entry) Row) ([]Row, error) {
	l.flush()
	files, err := os.ReadDir(l.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	indexPath := filepath.Join(l.dir, indexName)
	cached := private.ReadCache[map[string]dayTotals](indexPath)
	var (
		rows  []Row
		index = map[string]dayTotals{}
		stale bool
	)
	for _, file := range files {
		day, isLog := strings.CutSuffix(file.Name(), extension)
		if _, err := time.Parse(dayLayout, day); err != nil || !isLog {
			continue
		}
		totals, reread, err := l.totals(file, cached[day], rowOf)
		if err != nil {
			return nil, err
		}
		index[day], stale = totals, stale || reread
		for _, row := range totals.Rows {
			row.Day = day
			rows = append(rows, row)
		}
	}
	if stale {
		private.SweepTemps(indexPath)
		private.WriteCache(indexPath, index)
	}
	return rows, nil
}

func (l *Ledger) totals(file fs.DirEntry, cached dayTotals, rowOf func(Entry) Row) (totals dayTotals, reread bool, err error) {
	info, err := file.Info()
	if err != nil {
		return totals, false, err
	}
	if cached.Rows != nil && info.Size() == cached.Size && info.ModTime().UnixNano() == cached.ModTime {
		return cached, false, nil
	}
	data, err := os.ReadFile(filepath.Join(l.dir, file.Name()))
	totals = dayTotals{Size: int64(len(data)), ModTime: info.ModTime().UnixNano()}
	sums := map[Row]turn.Spend{}
	for e := range entriesIn(data) {
		sums[rowOf(e)] = sums[rowOf(e)].Plus(e.Spend)
	}
	for row, spend := range sums {
		row.Spend = spend
		totals.Rows = append(totals.Rows, row)
	}
	slices.SortFunc(totals.Rows, func(a, b Row) int { return cmp.Or(cmp.Compare(a.Model, b.Model), cmp.Compare(a.Project, b.Project)) })
	return totals, true, err
}
