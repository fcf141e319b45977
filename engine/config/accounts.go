package config

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// AddAccount appends a provider to the file at path, with the first one's mode and CLI.
func AddAccount(path, name string) error {
	return edit(path, func(doc *hujson.Value, c *Config) error {
		if err := checkNewName(c, name); err != nil {
			return err
		}
		type sessions struct {
			Mode Mode `json:"mode"`
		}
		added := struct {
			ID       string   `json:"id"`
			GrokPath string   `json:"grokPath,omitzero"`
			Sessions sessions `json:"grokSessions,omitzero"`
		}{ID: name, GrokPath: c.Providers[0].GrokPath}
		if isSet(doc, modePointer(0)) { // or else set-up names a mode for both
			added.Sessions.Mode = c.Providers[0].Sessions.Mode
		}
		text, err := json.Marshal(added)
		if err := cmp.Or(err, ensureProvider(doc, 0, c.Providers[0].ID)); err != nil {
			return err
		}
		return patch(doc, "/providers/-", text)
	})
}

// checkNewName ignores case, as a Mac's disk does in the name of the account's home.
func checkNewName(c *Config, name string) error {
	if !providerID.MatchString(name) {
		return fmt.Errorf("%q cannot name an account; use up to 64 letters, digits, dots, dashes or underscores, starting with a letter or digit", name)
	}
	for _, p := range c.Providers {
		if strings.EqualFold(p.ID, name) || strings.EqualFold(p.ModelPrefix, name+"/") {
			return fmt.Errorf("the account %q already goes by the name %q; choose another", p.ID, name)
		}
	}
	if first := c.Providers[0]; name == "grok" && first.GrokHome == filepath.Join(c.StateDirectory, "grok-home") {
		return fmt.Errorf("an account called grok would take over the home of %q; choose another name", first.ID)
	}
	return nil
}

// Removable returns the place of an account in the list, or says why it cannot be removed.
func (c *Config) Removable(name string) (int, error) {
	switch i := slices.IndexFunc(c.Providers, func(p Provider) bool { return p.ID == name }); {
	case i < 0:
		return i, fmt.Errorf("there is no account %q; `gateway accounts` lists them", name)
	case len(c.Providers) == 1:
		return i, errors.New("the only account cannot be removed; `gateway logout` signs it out")
	default:
		return i, nil
	}
}

// RemoveAccount takes a provider out of the file at path. The others stay as they are.
func RemoveAccount(path, name string) error {
	return edit(path, func(doc *hujson.Value, c *Config) error {
		i, err := c.Removable(name)
		if err != nil {
			return err
		}
		removeElement(doc.Find("/providers").Value.(*hujson.Array), i) // several are listed, so it is one
		// With no provider called grok, the first would take over the main home and names.
		if i > 0 && name != "grok" {
			return nil
		}
		rest := slices.Delete(c.Providers, i, i+1)
		if slices.ContainsFunc(rest, func(p Provider) bool { return p.ID == "grok" }) {
			return nil
		}
		return pinFirst(doc, rest[0])
	})
}

// removeElement keeps the comments around it, which may be about anything.
func removeElement(list *hujson.Array, i int) {
	following := &list.AfterExtra
	if i+1 < len(list.Elements) {
		following = &list.Elements[i+1].BeforeExtra
	}
	*following = slices.Concat(list.Elements[i].BeforeExtra, list.Elements[i].AfterExtra, *following)
	list.Elements = slices.Delete(list.Elements, i, i+1)
}

// pinFirst spells out those settings of the first provider whose defaults depend on its place.
func pinFirst(doc *hujson.Value, p Provider) error {
	if err := ensureProvider(doc, 0, p.ID); err != nil {
		return err
	}
	for _, setting := range [][2]string{{"label", p.Label}, {"grokHome", p.GrokHome}, {"modelPrefix", p.ModelPrefix}} {
		pointer := "/providers/0/" + setting[0]
		if isSet(doc, pointer) && doc.Find(pointer).Value.(hujson.Literal).String() != "" {
			continue
		}
		text, err := json.Marshal(setting[1])
		if err := cmp.Or(err, patch(doc, pointer, text)); err != nil {
			return err
		}
	}
	return nil
}
