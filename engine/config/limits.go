package config

import (
	"cmp"

	"github.com/tailscale/hujson"
)

// Limits bound what the gateway may spend.
type Limits struct {
	// StepsPerMessage bounds the model calls since the user's last message, unless it is 0.
	StepsPerMessage int `json:"stepsPerMessage"`
	// PercentPerMessage bounds the part of the allowance used since then, unless it is 0.
	PercentPerMessage int `json:"percentPerMessage"`
	// ReservePercent is the part of the allowance that the gateway leaves unspent.
	ReservePercent int `json:"reservePercent"`
	// PaidCredit lets work go on once the allowance is spent, which costs money.
	PaidCredit bool `json:"paidCredit"`
}

// The ranges of the numbers in Limits.
var (
	StepsRange   = Range{"stepsPerMessage", 0, 100_000}
	PercentRange = Range{"percentPerMessage", 0, 100}
	ReserveRange = Range{"reservePercent", 0, 99}
)

// Validate names the first limit that is out of range.
func (l Limits) Validate() error {
	return cmp.Or(StepsRange.check(l.StepsPerMessage), PercentRange.check(l.PercentPerMessage), ReserveRange.check(l.ReservePercent))
}

// SetLimits changes the limits in the file at path.
func SetLimits(path string, limits Limits) error {
	return edit(path, func(doc *hujson.Value, c *Config) error { return merge(doc, "/limits", c.Limits, limits) })
}
