package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/adrg/xdg"

	"gateway/engine/plumbing/private"
)

var (
	providerID  = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)
	modelPrefix = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}/$`)
	modelName   = regexp.MustCompile(`^[A-Za-z0-9][!-~]*$`)
)

// validate also puts the address into its one canonical form.
func (c *Config) validate() error {
	address, err := netip.ParseAddrPort(strings.Replace(c.Listen, "localhost:", "127.0.0.1:", 1))
	if err != nil || !address.Addr().IsLoopback() || address.Port() == 0 {
		return errors.New(`listen must be a loopback address with a port, such as "127.0.0.1:47650"`)
	}
	c.Listen = address.String()
	if c.StateDirectory == "" {
		return errors.New("stateDirectory must not be empty")
	}
	if err := c.Limits.Validate(); err != nil {
		return fmt.Errorf("limits.%w", err)
	}
	if !slices.Contains([]Context{FullContext, StandardContext, LeanContext}, c.Savings.Context) {
		return errors.New(`savings.context must be "standard", "lean" or "full"`)
	}
	if len(c.Providers) == 0 {
		return errors.New("providers must list at least one provider")
	}
	for i, p := range c.Providers {
		if err := cmp.Or(p.validate(), p.clash(c.Providers[:i])); err != nil {
			return fmt.Errorf("providers[%d].%w", i, err)
		}
	}
	return nil
}

func (p Provider) validate() error {
	switch {
	case !providerID.MatchString(p.ID):
		return errors.New("id must be up to 64 letters, digits, dots, dashes or underscores")
	case !modelPrefix.MatchString(p.ModelPrefix):
		return errors.New(`modelPrefix must be a name and a slash, such as "work/"`)
	case p.Type != GrokSubscription:
		return fmt.Errorf("type must be %q", GrokSubscription)
	case sameFolder(p.GrokHome, xdg.Home) || sameFolder(p.GrokHome, filepath.Join(xdg.Home, ".grok")):
		return errors.New("grokHome must be a folder of the gateway's own, because the gateway rewrites the settings in it")
	}
	if err := p.Sessions.Validate(); err != nil {
		return fmt.Errorf("grokSessions.%w", err)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Models)) {
		if !modelName.MatchString(name) || !modelName.MatchString(p.Models[name]) {
			return fmt.Errorf(`models[%q] must map a name to a Grok model, such as "grok/grok-4.7": "grok-4.7"`, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.ModelMetadata)) {
		if err := p.validateMetadata(name); err != nil {
			return fmt.Errorf("modelMetadata[%q]%w", name, err)
		}
	}
	return nil
}

func (p Provider) validateMetadata(name string) error {
	meta := p.ModelMetadata[name]
	switch {
	case len(p.Models) > 0 && p.Models[name] == "":
		return errors.New(" names a model that is not under models")
	case len(p.Models) == 0 && !strings.HasPrefix(name, p.ModelPrefix):
		return fmt.Errorf(" must start with %q", p.ModelPrefix)
	case meta.ContextWindow < 0:
		return errors.New(".contextWindow must be positive")
	case slices.ContainsFunc(meta.InputModalities, func(m Modality) bool { return m != Text && m != Image }):
		return errors.New(`.inputModalities may list only "text" and "image"`)
	}
	return nil
}

// sameFolder sees through links, and ignores case as a Mac's disk does.
func sameFolder(a, b string) bool { return strings.EqualFold(private.Resolve(a), private.Resolve(b)) }

// clash finds what p must not share with the providers before it.
func (p Provider) clash(earlier []Provider) error {
	for _, other := range earlier {
		switch {
		case other.ID == p.ID:
			return fmt.Errorf("id %q is used twice", p.ID)
		case sameFolder(other.GrokHome, p.GrokHome):
			return fmt.Errorf("grokHome is also the home of %q, and each account needs its own", other.ID)
		case other.ModelPrefix == p.ModelPrefix:
			return fmt.Errorf("modelPrefix %q is also that of %q", p.ModelPrefix, other.ID)
		}
		for name := range p.Models {
			if other.Models[name] != "" {
				return fmt.Errorf("models[%q] is also offered by %q", name, other.ID)
			}
		}
	}
	return nil
}

// A Range is what one setting's number may be.
type Range struct {
	Key       string
	Low, High int
}

// The ranges of the numbers in Sessions.
var (
	MaxRange       = Range{"max", 1, 16}
	ParkRange      = Range{"parkMinutes", 5, 240}
	ToolWaitRange  = Range{"toolWaitMinutes", 1, 25}
	CarryOverRange = Range{"carryOverTokens", 0, 1_000_000}
)

func (r Range) String() string { return fmt.Sprintf("%d to %d", r.Low, r.High) }

func (r Range) check(n int) error {
	if n < r.Low || n > r.High {
		return RangeError{r}
	}
	return nil
}

// A RangeError reports a number outside its range.
type RangeError struct{ Range Range }

func (e RangeError) Error() string { return e.Range.Key + " must be from " + e.Range.String() }

// Validate names the first setting that is out of range.
func (s Sessions) Validate() error {
	if s.Mode != Live && s.Mode != Resumable && s.Mode != OneShot {
		return errors.New(`mode must be "live", "resumable" or "oneshot"`)
	}
	return cmp.Or(MaxRange.check(s.Max), ParkRange.check(s.ParkMinutes), ToolWaitRange.check(s.ToolWaitMinutes),
		CarryOverRange.check(s.CarryOverTokens))
}
