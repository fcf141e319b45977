package doctor

import (
	"errors"

	"gateway/app/codexsetup"
	"gateway/engine"
	"gateway/engine/config"
)

const codexCheck = "Codex"

func (x *examination) codex(settings *config.Config) {
	const fix = "Run `gateway setup codex`."
	files := codexsetup.Open(settings.StateDirectory).Installed()
	if len(files) == 0 {
		x.fail(codexCheck, "not set up to use the gateway", fix)
	}
	token, _ := engine.ReadToken(settings.StateDirectory)
	for _, file := range files {
		again := fix
		if file.Default {
			again = "Run `gateway setup codex --default`."
		}
		switch {
		case file.Endpoint != settings.Endpoint():
			x.fail(codexCheck, file.Path+" has another address", again)
		case file.Token != token:
			x.fail(codexCheck, file.Path+" has another token", again)
		case file.Clash != "":
			x.fail(codexCheck, file.Path+" inherits "+file.Clash+" from config.toml", again)
		case !file.Exempt:
			x.fail(codexCheck, "nothing keeps the token in "+file.Path+" from a proxy", again)
		default:
			x.codexLoads(file, again)
		}
	}
}

func (x *examination) codexLoads(file codexsetup.File, again string) {
	switch err := file.Verify(x.ctx, codexsetup.FindCodex()); {
	case err == nil:
		x.pass(codexCheck, file.Path+", which Codex loads")
	case errors.Is(err, codexsetup.ErrNotAsked):
		x.note(codexCheck, file.Path+" is in order, but "+err.Error(), "Install Codex, or put it on PATH.")
	default:
		x.fail(codexCheck, err.Error(), "Mend or remove that setting. "+again)
	}
}
