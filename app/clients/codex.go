package clients

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"gateway/app/clients/codexsetup"
	"gateway/engine/client/codex"
	"gateway/engine/control"
	"gateway/engine/plumbing/private"
)

// Codex is OpenAI's Codex.
var Codex = Client{
	Dialect: codex.Dialect, Program: "codex", Shortcut: true, Package: "@openai/codex", Prepare: prepareCodex, NeedsSetUp: true,
	Resume: resumeCodex, folders: codexsetup.AppFolders(),
}

// prepareCodex sets Codex up if it never was, or was for another mode.
func prepareCodex(ctx context.Context, r Request) (Launch, error) {
	files := slices.DeleteFunc(codexsetup.Open(r.StateDir).Installed(), func(f codexsetup.File) bool {
		return private.Resolve(filepath.Dir(f.Path)) != private.Resolve(codexsetup.Home())
	})
	asDefault := len(files) == 1 && files[0].Default
	if len(files) == 0 || r.NewMode {
		done, err := control.SetUpCodex.Call(ctx, r.Gateway, control.CodexSetup{Default: asDefault, Home: codexsetup.Home(), Program: r.Program})
		if err != nil {
			return Launch{}, err
		}
		if r.Remark("%s", done.Summary); r.NewMode {
			r.Remark("%s", control.ResumablePrice)
		}
	}
	return Launch{Args: append(strings.Fields(control.Codex{Default: asDefault}.Command())[1:], r.Args...)}, nil
}
