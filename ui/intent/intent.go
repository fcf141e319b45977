// Package intent is what a person can ask for by a click: the question that
// must come first, if any, and the operation that then does it. The menu and
// the window share it, so both warn alike.
package intent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gateway/engine/control"
	"gateway/engine/turn"
)

// An Intent is a verb and its object. The zero Intent does nothing.
type Intent struct {
	Verb Verb `json:"verb"`
	// Target is the id of a session, a conversation or a provider.
	Target string `json:"target,omitzero"`
}

// A Verb is a kind of intent.
type Verb string

// The verbs that only the window can carry out.
const (
	Open          Verb = "open"
	ShowSessions  Verb = "show-sessions"
	ShowUsage     Verb = "show-usage"
	ShowDoctor    Verb = "show-doctor"
	SetUpCodex    Verb = "set-up-codex"
	SignIn        Verb = "sign-in"
	InstallTested Verb = "install-tested-cli"
	InstallLatest Verb = "install-latest-cli"
)

// CopyEndpoint is for whichever process can reach the clipboard.
const CopyEndpoint Verb = "copy-endpoint"

// The verbs that Perform carries out.
const (
	Reload           Verb = "reload"
	EndSession       Verb = "end-session"
	EndIdle          Verb = "end-idle"
	Forget           Verb = "forget"
	ForgetSaved      Verb = "forget-saved"
	ClearRecords     Verb = "clear-records"
	UseResumable     Verb = "use-resumable"
	UseLive          Verb = "use-live"
	CarryOver        Verb = "carry-over"
	Pause            Verb = "pause"
	Unpause          Verb = "unpause"
	AllowCredit      Verb = "allow-paid-credit"
	ForbidCredit     Verb = "forbid-paid-credit" //nolint:gosec // credit, not a credential
	EnableAutostart  Verb = "enable-launch-at-login"
	DisableAutostart Verb = "disable-launch-at-login"
	CodexAppToGrok   Verb = "codex-app-to-grok"
	CodexAppBack     Verb = "codex-app-back"
	Quit             Verb = "quit"
)

// NeedsWindow reports whether the intent is for a screen, or has a question.
func (i Intent) NeedsWindow(status control.Status) bool {
	return slices.Contains([]Verb{Open, ShowSessions, ShowUsage, ShowDoctor, SetUpCodex, SignIn, InstallTested, InstallLatest}, i.Verb) || i.Question(status) != nil
}

var remedies = map[turn.Action]Verb{
	turn.RunDoctor: ShowDoctor, turn.SignIn: SignIn, turn.Reload: Reload,
	control.RemedySetUpCodex: SetUpCodex, control.RemedySetUpDefault: SetUpCodex,
	turn.InstallCLI: InstallTested, turn.InstallTested: InstallTested, turn.InstallLatest: InstallLatest,
	turn.EndIdle: EndIdle, turn.ClearRecords: ClearRecords,
	turn.UseResumable: UseResumable, turn.AllowCredit: AllowCredit, turn.Unpause: Unpause,
	turn.CarryOver: CarryOver, turn.CarryOverByID: CarryOver,
}

// Remedy is the intent behind a remedy's button, for the provider that had the
// trouble. It is zero when there is nothing left for the button to do.
func Remedy(r turn.Remedy, provider string, status control.Status) Intent {
	if provider == "" && len(status.Providers) > 0 {
		provider = status.Providers[0].ID
	}
	i, p := Intent{remedies[r.Action], cmp.Or(r.Target, provider)}, Intent{Target: provider}.Provider(status)
	done := i.Verb == UseResumable && p.Mode == control.Resumable || i.Verb == EndIdle && len(Idle(p)) == 0 ||
		i.Verb == AllowCredit && status.Limits.PaidCredit || i.Verb == CarryOver && i.offer(status) == nil
	if done || i.Verb == "" {
		return Intent{}
	}
	return i
}

// offer is the history that the intent would carry over, if that is still waiting.
func (i Intent) offer(status control.Status) *control.CarryOver {
	for _, p := range status.Providers {
		if at := slices.IndexFunc(p.CarryOver, func(c control.CarryOver) bool { return c.ID == i.Target }); at >= 0 {
			return &p.CarryOver[at]
		}
	}
	return nil
}

// Perform asks the gateway, with no question. It returns what is worth saying
// beyond what the next status will show.
func (i Intent) Perform(ctx context.Context, g control.Gateway, status control.Status) (outcome string, err error) {
	switch i.Verb {
	case Reload:
		_, err = control.Reload.Call(ctx, g, control.None{})
	case EndSession:
		_, err = control.EndSession.Call(ctx, g, i.Target)
	case EndIdle:
		_, err = control.EndIdle.Call(ctx, g, i.Target)
	case Forget:
		_, err = control.Forget.Call(ctx, g, i.Target)
	case ForgetSaved:
		_, err = control.ForgetSaved.Call(ctx, g, i.Target)
	case ClearRecords:
		var cleared control.Cleared
		cleared, err = control.ClearRecords.Call(ctx, g, i.Target)
		outcome = strings.Join(cleared.Remarks(), " ")
	case UseResumable:
		outcome, err = "New conversations are resumable. "+control.ResumablePrice, i.setMode(ctx, g, status, control.Resumable)
	case UseLive:
		err = i.setMode(ctx, g, status, control.Live)
	case CarryOver:
		_, err = control.GrantCarryOver.Call(ctx, g, i.Target)
		outcome = "Send the conversation a message, and its history goes with it."
	case Pause, Unpause:
		_, err = control.SetPaused.Call(ctx, g, i.Verb == Pause)
	case AllowCredit, ForbidCredit:
		status.Limits.PaidCredit = i.Verb == AllowCredit
		_, err = control.SetLimits.Call(ctx, g, status.Limits)
	case EnableAutostart, DisableAutostart:
		_, err = control.SetLaunchAtLogin.Call(ctx, g, i.Verb == EnableAutostart)
	case CodexAppToGrok, CodexAppBack:
		outcome, err = control.SwitchCodexApp.Call(ctx, g, i.Verb == CodexAppToGrok)
	case Quit:
		_, err = control.Quit.Call(ctx, g, control.None{})
	default:
		err = fmt.Errorf("%q is not something that the gateway does", i.Verb)
	}
	return outcome, err
}

func (i Intent) setMode(ctx context.Context, g control.Gateway, status control.Status, mode control.Mode) error {
	settings := i.Provider(status).Settings
	settings.Mode = mode
	_, err := control.SetSessions.Call(ctx, g, control.SessionSettings{Provider: i.Target, Sessions: settings})
	return err
}

// Provider returns the provider that is the target, or a zero one if it has gone.
func (i Intent) Provider(status control.Status) control.Provider {
	for _, p := range status.Providers {
		if p.ID == i.Target {
			return p
		}
	}
	return control.Provider{}
}
