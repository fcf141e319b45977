package config

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/xdg"
	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"gateway/engine/plumbing/jsonerr"
	"gateway/engine/plumbing/private"
)

// Load reads the settings at path. A missing or empty file gives the defaults.
func Load(path string) (*Config, error) {
	doc, err := read(path)
	if err != nil {
		return nil, err
	}
	c, err := decode(doc, filepath.Dir(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// read accepts the file as people save it: with comments, trailing commas or
// a byte order mark.
func read(path string) (hujson.Value, error) {
	data, err := private.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return hujson.Value{}, err
	}
	if !bytes.HasSuffix(data, []byte("\n")) {
		data = append(data, '\n') // ends a last // comment
	}
	if doc, err := hujson.Parse(slices.Concat(data, []byte("{}\n"))); err == nil {
		return doc, nil // the file holds comments at most
	}
	doc, err := hujson.Parse(data)
	if err != nil {
		return doc, fmt.Errorf("%s is not valid JSON: %s", path, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return doc, nil
}

func decode(doc hujson.Value, dir string) (*Config, error) {
	doc = doc.Clone()
	doc.Standardize()
	c := defaults()
	startFromDefaults := json.UnmarshalFromFunc(func(_ *jsontext.Decoder, p *Provider) error {
		*p = defaultProvider()
		return errors.ErrUnsupported // carry on with the usual decoding
	})
	// Left to itself, null would zero a setting and so switch off what is on by default.
	nullIsUnset := json.UnmarshalFromFunc(func(d *jsontext.Decoder, _ any) error {
		if d.PeekKind() == 'n' {
			return d.SkipValue()
		}
		return errors.ErrUnsupported
	})
	err := json.Unmarshal(doc.Pack(), c, json.RejectUnknownMembers(true),
		json.WithUnmarshalers(json.JoinUnmarshalers(startFromDefaults, nullIsUnset)))
	if err != nil {
		return nil, errors.New(jsonerr.Describe(err, ""))
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	c.resolve(dir)
	return c, c.validate()
}

// resolve fills in what depends on other settings.
func (c *Config) resolve(dir string) {
	c.StateDirectory = absolute(c.StateDirectory, dir)
	grokTaken := slices.ContainsFunc(c.Providers, func(p Provider) bool { return p.ID == "grok" })
	for i := range c.Providers {
		p := &c.Providers[i]
		home, label, prefix := "grok-home-"+p.ID, p.ID, p.ID+"/"
		if p.ID == "grok" || i == 0 && !grokTaken {
			home, label, prefix = "grok-home", "Grok", MainPrefix
		}
		p.Label, p.ModelPrefix = cmp.Or(p.Label, label), cmp.Or(p.ModelPrefix, prefix)
		p.GrokHome = cmp.Or(absolute(p.GrokHome, dir), filepath.Join(c.StateDirectory, home))
		if strings.Contains(p.GrokPath, "/") { // a bare name is looked up like a command
			p.GrokPath = absolute(p.GrokPath, dir)
		}
	}
}

func absolute(path, dir string) string {
	switch {
	case path == "":
		return ""
	case path == "~" || strings.HasPrefix(path, "~/"):
		return filepath.Join(xdg.Home, path[1:])
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	default:
		return filepath.Join(dir, path)
	}
}
