package control

// An Op is an operation with its input and output types.
type Op[In, Out any] struct{ name string }

// None is the input or output of an operation that has none.
type None struct{}

// The operations. One that takes a provider's id means the first provider by an
// empty one, unless it says otherwise.
var (
	// Look returns the status for someone who is looking at it, after a short
	// wait for a fresh allowance figure if the one at hand is stale.
	Look = Op[None, Status]{"look"}
	// Reload reads the settings again, and retries a port that was taken.
	Reload       = Op[None, None]{"reload"}
	SetSessions  = Op[SessionSettings, None]{"set-sessions"}
	SetSavings   = Op[Savings, None]{"set-savings"}
	SetWebSearch = Op[WebSearch, None]{"set-web-search"}
	SetLimits    = Op[Limits, None]{"set-limits"}

	// SetPaused returns from a pause once all work has stopped.
	SetPaused = Op[bool, None]{"set-paused"}

	// EndSession takes a session's id, and returns once its slot is free.
	EndSession = Op[string, None]{"end-session"}
	// EndIdle takes a provider's id, or "" for all, and counts the sessions ended.
	EndIdle = Op[string, int]{"end-idle"}
	// Forget takes a resumable conversation's id, or "" for all, and counts them.
	Forget = Op[string, int]{"forget"}
	// ForgetSaved takes a provider's id, and spares what has a session.
	ForgetSaved = Op[string, int]{"forget-saved"}
	// GrantCarryOver takes the id of a history that awaits the user's consent, and gives it.
	GrantCarryOver = Op[string, CarryOver]{"carry-over"}
	// GrantHandOff gives it for the next fork of the conversation with a client's id.
	GrantHandOff = Op[string, None]{"hand-off"}
	// ClearRecords takes a provider's id, or "" for all.
	ClearRecords = Op[string, Cleared]{"clear-records"}

	// StartLogin begins a sign-in unless one is in progress. The gateway opens
	// the browser, once; Provider.Login shows the rest.
	StartLogin  = Op[string, None]{"start-login"}
	CancelLogin = Op[string, None]{"cancel-login"}
	// Refresh reads a provider's account again, as after a sign-in elsewhere.
	Refresh = Op[string, None]{"refresh"}

	SetUpCodex = Op[CodexSetup, CodexOutcome]{"set-up-codex"}
	GetUsage   = Op[UsageQuery, Usage]{"usage"}
	Doctor     = Op[None, Report]{"doctor"}

	Quit = Op[None, None]{"quit"}

	// These two fail when the gateway has no desktop.
	OpenWindow       = Op[None, None]{"open-window"}
	SetLaunchAtLogin = Op[bool, None]{"set-launch-at-login"}
)

// SessionSettings is a change to one provider.
type SessionSettings struct {
	Provider string   `json:"provider"`
	Sessions Sessions `json:"sessions"`
}

// WebSearch is a change to one provider.
type WebSearch struct {
	Provider string `json:"provider"`
	On       bool   `json:"on"`
}

// Cleared is the result of clearing ended records.
type Cleared struct {
	Records int `json:"records"`
	// MovedAside lists the new paths of stores that could not be read.
	MovedAside []string `json:"movedAside"`
}

// Remarks tell of each store that was moved aside.
func (c Cleared) Remarks() (sentences []string) {
	for _, path := range c.MovedAside {
		sentences = append(sentences, "The records could not be read, and were moved to "+path+".")
	}
	return sentences
}

// What people are told before they choose, in the same words everywhere.
const (
	ClearWarning = "These records keep a conversation that has ended from being charged again if its first message is sent a second time. " +
		"Clearing them gives up that guard. Sessions and resumable conversations are not touched."
	PauseNote      = "Stops running work, and makes no model call until you lift it."
	CreditWarning  = "Once the allowance is spent, work goes on and xAI charges it to your prepaid or on-demand credit, which is real money."
	ForgetWarning  = "Forgetting deletes the gateway's transcript. To go on with the conversation afterwards, its history has to be sent to Grok again."
	SearchNote     = "Grok may send queries of its own wording to the web when a client asks for search, and each costs allowance."
	ResumableGain  = "Resumable mode keeps a conversation going through Esc, steering, compaction, pauses and restarts."
	ResumablePrice = "Transcripts stay on this machine for 7 days, and a history is billed once as fresh input after a change of model or a long pause."
)
