package turn

// The Grok CLI is at fault.
var (
	ErrCLIMissing = define(Failure{
		Cause: "cli_missing", Code: CLIFailed, Severity: Fault, Remedy: Remedy{Action: InstallCLI},
		Title:    "The Grok CLI was not found",
		Sentence: "The Grok CLI is not installed.",
	})
	ErrCLINoStart = define(Failure{
		Cause: "cli_no_start", Code: CLIFailed, Severity: Fault, Remedy: Remedy{Action: RunDoctor},
		Title:    "The Grok CLI could not start",
		Sentence: "The Grok CLI could not start a session, and nothing was spent.",
	})
	ErrCLIUnfit = define(Failure{
		Cause: "cli_unfit", Code: CLIFailed, Severity: Fault, Remedy: Remedy{Action: InstallTested},
		Title:    "This Grok CLI cannot be used",
		Sentence: "The gateway cannot work with this release of the Grok CLI.",
	})
	ErrCLIUnsafe = define(Failure{
		Cause: "cli_unsafe", Code: CLIFailed, Severity: Fault, Notify: true, Remedy: Remedy{Action: InstallTested},
		Title:    "This Grok CLI is not safe to use",
		Sentence: "This release of the Grok CLI failed a safety check, so the gateway does not use it.",
	})
	ErrCLIUntested = define(Failure{
		Cause: "cli_untested", Code: CLIFailed, Severity: Fault, Remedy: Remedy{Action: InstallTested},
		Title:    "The Grok CLI's self-test did not finish",
		Sentence: "The Grok CLI has not passed its self-test yet and nothing was spent, so try again.",
	})
	ErrCLIFlawed = define(Failure{
		Cause: "cli_flawed", Code: CLIFailed, Remedy: Remedy{Action: InstallTested},
		Title:    "This Grok CLI has a flaw",
		Sentence: "This release of the Grok CLI failed part of its self-test, and is still in use.",
	})
	ErrToolsMissing = define(Failure{
		Cause: "cli_lacks_tools", Code: CLIFailed, Severity: Fault,
		Title:    "The Grok CLI did not load the tools",
		Sentence: "The Grok CLI did not load the tools and nothing was spent, so check that nothing blocks 127.0.0.1 and try again.",
	})
	ErrHomeUnusable = define(Failure{
		Cause: "home_unusable", Code: CLIFailed, Severity: Fault,
		Title:    "The Grok home cannot be used",
		Sentence: "The gateway's Grok home cannot be used.",
	})
	ErrCLICompacting = define(Failure{
		Cause: "cli_compacting", Code: ContextFull,
		Title:    "A conversation's context is full",
		Sentence: "The prompt is too long for the model's context, so shorten or compact the conversation.",
	})
	ErrInvalidToolCall = define(Failure{
		Cause: "invalid_tool_call", Code: InvalidToolCall, Remedy: Remedy{Action: RunDoctor},
		Title:    "The Grok CLI reached for another tool",
		Sentence: "The Grok CLI reached for a tool that you did not offer, and was stopped.",
	})
	ErrInvalidStream = define(Failure{
		Cause: "invalid_stream", Code: InvalidStream, Remedy: Remedy{Action: RunDoctor},
		Title:    "The Grok CLI's output was unreadable",
		Sentence: "The Grok CLI sent something that the gateway cannot read, and was stopped.",
	})
	ErrCLIQuit = define(Failure{
		Cause: "cli_quit", Code: Temporary,
		Title:    "The Grok CLI stopped in mid-answer",
		Sentence: "The Grok CLI stopped before it had answered, so send the message again.",
	})
)
