package doctor

import (
	"errors"

	"gateway/app/codexsetup"
	"gateway/engine"
	"gateway/engine/config"
	"gateway/engine/control"
)

const codexCheck = "Codex"

func (x *examination) codex(settings *config.Config) {
	files := codexsetup.Open(settings.StateDirectory).Installed()
	if len(files) == 0 {
		x.setUpAgain(codexsetup.File{}, "not set up to use the gateway", "")
	}
	token, _ := engine.ReadToken(settings.StateDirectory)
	for _, file := range files {
		switch {
		case file.Endpoint != settings.Endpoint():
			x.setUpAgain(file, file.Path+" has another address", "")
		case file.Token != token:
			x.setUpAgain(file, file.Path+" has another token", "")
		case file.Clash != "":
			x.setUpAgain(file, file.Path+" inherits "+file.Clash+" from config.toml", "")
		case !file.Exempt:
			x.setUpAgain(file, "nothing keeps the token in "+file.Path+" from a proxy", "")
		default:
			x.codexLoads(file)
		}
	}
}

func (x *examination) setUpAgain(file codexsetup.File, detail, fix string) {
	x.fail(codexCheck, detail, fix)
	if x.offer(control.RemedySetUpCodex); file.Default {
		x.offer(control.RemedySetUpDefault)
	}
}

func (x *examination) codexLoads(file codexsetup.File) {
	switch err := file.Verify(x.ctx, codexsetup.FindCodex()); {
	case err == nil:
		x.pass(codexCheck, file.Path+", which Codex loads")
	case errors.Is(err, codexsetup.ErrNotAsked):
		x.note(codexCheck, file.Path+" is in order, but "+err.Error(), "")
	default:
		x.setUpAgain(file, err.Error(), "Mend or remove that setting.")
	}
}
