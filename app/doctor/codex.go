package doctor

import (
	"errors"

	"gateway/app/clients/codexsetup"
	"gateway/engine/config"
	"gateway/engine/control"
	"gateway/engine/server"
)

const codexCheck = "Codex"

// codex checks Codex's set-up. With no program, that may be an editor's extension's or a
// leftover, so whatever is wrong with it is only noted.
func (x *examination) codex(settings *config.Config, program string) {
	verdict := control.Failed
	if program == "" {
		verdict = control.Caution
	}
	setUpAgain := func(file codexsetup.File, detail, fix string) {
		x.add(verdict, codexCheck, detail, fix)
		if x.offer(control.RemedySetUpCodex); file.Default {
			x.offer(control.RemedySetUpDefault)
		}
	}
	files := codexsetup.Open(settings.StateDirectory).Installed()
	if len(files) == 0 && program != "" {
		setUpAgain(codexsetup.File{}, "not set up to use the gateway", "")
	}
	token, _ := server.ReadToken(settings.StateDirectory)
	for _, file := range files {
		switch {
		case file.Endpoint != settings.Endpoint():
			setUpAgain(file, file.Path+" has another address", "")
		case file.Token != token:
			setUpAgain(file, file.Path+" has another token", "")
		case file.Clash != "":
			setUpAgain(file, file.Path+" inherits "+file.Clash+" from config.toml", "")
		case !file.Exempt:
			setUpAgain(file, "nothing keeps the token in "+file.Path+" from a proxy", "")
		default:
			if err := x.codexLoads(file, program); err != nil {
				setUpAgain(file, err.Error(), "Fix or remove that setting.")
			}
		}
	}
}

// codexLoads returns Codex's objection to a file, and reports any other outcome.
func (x *examination) codexLoads(file codexsetup.File, program string) error {
	switch err := file.Verify(x.ctx, program); {
	case err == nil:
		x.pass(codexCheck, file.Path+", which Codex loads")
	case errors.Is(err, codexsetup.ErrNotAsked):
		x.note(codexCheck, file.Path+" is in order, but "+err.Error(), "")
	default:
		return err
	}
	return nil
}
