package ledger

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"gateway/engine/plumbing/private"
	"gateway/engine/turn"
)

// A Row is what one model took on one day.
type Row struct {
	Day   string // such as 2027-01-02
	Model string
	turn.Spend
}

// indexName is a cache of each day's totals, which spares reading a year of
// lines. Deleting it loses nothing.
const indexName = "index.json"

type dayTotals struct {
	Size    int64                 `json:"size"`
	ModTime int64                 `json:"modTime"`
	Models  map[string]turn.Spend `json:"models"`
}

// Rows returns the whole ledger, by day and then by model.
func (l *Ledger) Rows() ([]Row, error) {
	l.flush()
	files, err := os.ReadDir(l.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var cached map[string]dayTotals
	if data, err := os.ReadFile(filepath.Join(l.dir, indexName)); err != nil || json.Unmarshal(data, &cached) != nil {
		cached = nil
	}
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
		for _, model := range slices.Sorted(maps.Keys(totals.Models)) {
			rows = append(rows, Row{Day: day, Model: model, Spend: totals.Models[model]})
		}
	}
	if stale {
		l.saveIndex(index)
	}
	return rows, nil
}

func (l *Ledger) saveIndex(index map[string]dayTotals) {
	if data, err := json.Marshal(index); err == nil {
		path := filepath.Join(l.dir, indexName)
		private.SweepTemps(path)
		_ = private.WriteFile(path, data) // only a cache
	}
}

func (l *Ledger) totals(file fs.DirEntry, cached dayTotals) (totals dayTotals, reread bool, err error) {
	info, err := file.Info()
	if err != nil {
		return totals, false, err
	}
	if info.Size() == cached.Size && info.ModTime().UnixNano() == cached.ModTime {
		return cached, false, nil
	}
	data, err := os.ReadFile(filepath.Join(l.dir, file.Name()))
	totals = dayTotals{Size: int64(len(data)), ModTime: info.ModTime().UnixNano(), Models: map[string]turn.Spend{}}
	for line := range bytes.Lines(data) {
		var e Entry
		if json.Unmarshal(line, &e) == nil { // a torn line is passed over
			model := cmp.Or(e.Model, "unknown")
			totals.Models[model] = totals.Models[model].Plus(e.Spend)
		}
	}
	return totals, true, err
}
