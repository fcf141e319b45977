package ledger

import (
	"bytes"
	"cmp"
	"encoding/json/v2"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gateway/engine/plumbing/private"
	"gateway/engine/turn"
)

// A Row is what one model took for one project on one day.
type Row struct {
	Day        string `json:"-"` // such as 2027-01-02
	Model      string `json:"model"`
	Project    string `json:"project"`
	turn.Spend `json:",embed"`
}

// indexName is a cache of each day's totals, which spares reading a year of
// lines. Deleting it loses nothing.
const indexName = "index.json"

type dayTotals struct {
	Size    int64 `json:"size"`
	ModTime int64 `json:"modTime"`
	Rows    []Row `json:"rows"`
}

// Rows returns the whole ledger, by day, model and project.
func (l *Ledger) Rows() ([]Row, error) {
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
		totals, reread, err := l.totals(file, cached[day])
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

func (l *Ledger) totals(file fs.DirEntry, cached dayTotals) (totals dayTotals, reread bool, err error) {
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
	for line := range bytes.Lines(data) {
		var e Entry
		if json.Unmarshal(line, &e) == nil { // a torn line is passed over
			row := Row{Model: cmp.Or(e.Model, "unknown"), Project: e.Project}
			sums[row] = sums[row].Plus(e.Spend)
		}
	}
	for row, spend := range sums {
		row.Spend = spend
		totals.Rows = append(totals.Rows, row)
	}
	slices.SortFunc(totals.Rows, func(a, b Row) int { return cmp.Or(cmp.Compare(a.Model, b.Model), cmp.Compare(a.Project, b.Project)) })
	return totals, true, err
}
