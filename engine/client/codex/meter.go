package codex

import (
	"net/http"
	"strconv"
	"time"

	"gateway/engine/turn"
)

// Meter sets the headers that fill Codex's /status. An unknown figure sets
// none, so that Codex does not show it as zero.
func (*Format) Meter(header http.Header, a turn.Allowance) {
	if a.UsedPercent == nil {
		return
	}
	header.Set("x-codex-primary-used-percent", strconv.FormatFloat(*a.UsedPercent, 'f', -1, 64))
	if a.ResetsAt.IsZero() {
		return
	}
	header.Set("x-codex-primary-reset-at", strconv.FormatInt(a.ResetsAt.Unix(), 10))
	if !a.StartedAt.IsZero() {
		header.Set("x-codex-primary-window-minutes", strconv.Itoa(int(a.ResetsAt.Sub(a.StartedAt)/time.Minute)))
	}
}
