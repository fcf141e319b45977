package grok

import (
	"context"
	"os"
	"path/filepath"

	"gateway/engine/grok/acp"
	"gateway/engine/plumbing/private"
	"gateway/engine/plumbing/tomledit"
)

var oneFamily = tomledit.ValueOf("gateway")

// joinFamilies puts all models in one family until restore is called. Moving a
// session between families makes the CLI compact it at once, with a model call
// that nobody asked for. The entries do not stay, because they would go on
// listing a model after the account had lost it.
func (h Home) joinFamilies(ctx context.Context) (restore func(), err error) {
	var cache struct {
		Models map[string]struct {
			Info struct {
				Family string `json:"model_family"`
			} `json:"info"`
		} `json:"models"`
	}
	data, _ := os.ReadFile(filepath.Join(string(h), "models_cache.json"))
	_ = acp.Decode(data, &cache) // with no list there are no families

	unlock, err := private.Lock(ctx, h.Own("switch.lock"))
	if err != nil {
		return nil, err
	}
	restore = func() {
		_ = h.editLocked(context.WithoutCancel(ctx), partFamilies) // or else the next switch does it
		unlock()
	}
	err = h.editLocked(ctx, func(doc *tomledit.Document) {
		for id, model := range cache.Models {
			if model.Info.Family != "" {
				doc.Set(tomledit.Key{"model", id, "model_family"}, oneFamily)
			}
		}
	})
	if err != nil {
		restore()
		return nil, err
	}
	return restore, nil
}

func partFamilies(doc *tomledit.Document) {
	for _, id := range doc.Children(tomledit.Key{"model"}) {
		if key := (tomledit.Key{"model", id, "model_family"}); doc.Get(key).Equal(oneFamily) {
			doc.Delete(key)
			if len(doc.Children(key[:2])) == 0 {
				doc.Delete(key[:2])
			}
		}
	}
}

func (h Home) editLocked(ctx context.Context, edit func(*tomledit.Document)) error {
	unlock, err := h.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return h.editConfig(edit)
}
