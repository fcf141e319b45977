package config

import "github.com/tailscale/hujson"

// Limits bound what the gateway may spend.
type Limits struct {
	// PaidCredit lets work go on once the allowance is spent, which costs money.
	PaidCredit bool `json:"paidCredit"`
}

// SetLimits changes the limits in the file at path.
func SetLimits(path string, limits Limits) error {
	return edit(path, func(doc *hujson.Value, c *Config) error { return merge(doc, "/limits", c.Limits, limits) })
}
