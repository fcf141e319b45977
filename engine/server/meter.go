package server

import (
	"net/http"
	"strconv"
	"time"

	"gateway/engine/turn"
)

// setMeter reports the allowance, in the headers that OpenAI uses for a subscription's.
// An unknown figure sets none, so that it is not shown as zero.
func setMeter(header http.Header, a turn.Allowance) {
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
