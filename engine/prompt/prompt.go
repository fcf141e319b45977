// Package prompt holds the system prompt and the notes that keep a turn going,
// and lays out the caller's text among them. It is pure: equal input gives
// equal bytes, which is what lets xAI's cache hit.
package prompt

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gateway/engine/grok/toolhost"
	"gateway/engine/turn"
)

// How much of the system prompt tools may take in full, and how much more in brief.
// Any past both are listed by name.
const (
	wholeBudget = 64 << 10
	briefBudget = 16 << 10
)

const withTools = "Call these tools with use_tool, giving tool_name and an inline tool_input (? marks an optional member). " +
	"They need no search_tool first, whatever a reminder says. " +
	"Make independent calls together. Instructions name them without " + toolhost.Prefix + ".\n"

const withoutTools = "Do not call search_tool or use_tool unless a later message lists tools for you.\n"

// System is the system prompt. The caller's instructions come last because
// they differ the most between conversations.
func System(instructions string, catalog *toolhost.Catalog) string {
	if len(catalog.Entries) == 0 {
		return withoutTools + "\n" + instructions
	}
	return withTools + describe(catalog.Entries) + "\n" + instructions
}

// NewTools announces tools that the system prompt does not list.
func NewTools(entries []toolhost.Entry) string {
	return "These tools are new or have changed. Call them with use_tool, giving tool_name and an inline tool_input; no search is needed.\n" + describe(entries)
}

func describe(entries []toolhost.Entry) string {
	var (
		whole, brief strings.Builder
		namespace    string
		named        []string
	)
	for _, e := range entries {
		text := ""
		if !e.Rare {
			text = e.Whole()
			if e.Namespace != namespace && e.NamespaceHelp != "" {
				text = fmt.Sprintf("# %s: %s\n%s", e.Namespace, e.NamespaceHelp, text)
			}
		}
		switch {
		case !e.Rare && whole.Len()+len(text) <= wholeBudget:
			namespace = e.Namespace
			whole.WriteString(text)
		case brief.Len() < briefBudget:
			brief.WriteString(e.Brief() + "\n")
		default:
			named = append(named, toolhost.Prefix+e.Alias)
		}
	}
	if brief.Len() > 0 {
		whole.WriteString("# In brief; search_tool has their whole text\n" + brief.String())
	}
	if len(named) > 0 {
		fmt.Fprintf(&whole, "# Get the schema from search_tool before you call one of these\n%s\n", strings.Join(named, " "))
	}
	return "<tools>\n" + whole.String() + "</tools>\n"
}

// Correction answers a call to a tool that the model knew only in brief, and got wrong.
func Correction(e toolhost.Entry, fault string) string {
	return "This call was not run, because " + fault + ". Here is the tool in full.\n" + e.Whole()
}

// Message lays items out as one message: its text, then its images. The user's
// words stand bare and everything else is labelled.
func Message(items []turn.Item) []turn.Part {
	var (
		texts  []string
		images []turn.Part
	)
	for _, it := range items {
		if text := label(it); text != "" {
			texts = append(texts, text)
		}
		for _, p := range it.Parts {
			if p.Attachment != nil {
				images = append(images, p)
			}
		}
	}
	return slices.Insert(images, 0, turn.Part{Text: strings.Join(texts, "\n\n")})
}

func label(it turn.Item) string {
	switch it.Kind {
	case turn.User:
		if it.Cue == turn.Earlier {
			return enclose("earlier_user", "", it.Text())
		}
		return it.Text()
	case turn.Developer:
		return enclose("developer", "", it.Text())
	case turn.Context:
		return enclose("context", fmt.Sprintf(" from=%.100q", it.Source), it.Text())
	case turn.Assistant:
		return enclose("earlier_reply", "", it.Text())
	case turn.Call:
		return enclose("earlier_call", fmt.Sprintf(" tool=%.100q", it.Tool.Name), it.Arguments)
	case turn.Output:
		return enclose("tool_result", fmt.Sprintf(" tool=%.100q", it.Tool.Name), it.Text())
	default:
		return ""
	}
}

// enclose puts text between tags that nothing in it can close. Nor can it open one
// that would pass for another speaker's, in the text or in the attributes.
func enclose(tag, attributes, text string) string {
	return "<" + tag + ourTags.ReplaceAllString(attributes, "&lt;$1") + ">\n" + ourTags.ReplaceAllString(text, "&lt;$1") + "\n</" + tag + ">"
}

var ourTags = regexp.MustCompile(`<((?i)\s*(?:/\s*context|/?\s*(?:developer|earlier_\w+|tool_result))\b)`)

// Note wraps a remark of the gateway's, to be laid out with the caller's items.
func Note(text string) turn.Item { return turn.Message(turn.Developer, text) }

// Choice states a request's limits on tools, which the CLI has no setting for. It is one
// note, or none.
func Choice(req *turn.Request, catalog *toolhost.Catalog) []turn.Item {
	var rules []string
	if req.Search.Required {
		rules = append(rules, "Search the web before you answer.")
	}
	if req.Search.Max > 0 {
		rules = append(rules, fmt.Sprintf("Make at most %d web searches, counting each page that you open.", req.Search.Max))
	}
	switch {
	case len(catalog.Entries) == 0:
	case req.Choice.None && req.Search.On:
		rules = append(rules, "Use no tool but web search.")
	case req.Choice.None:
		rules = append(rules, "Answer this without calling any tool.")
	default:
		rules = append(rules, callRules(req.Choice, catalog)...)
	}
	if len(rules) == 0 {
		return nil
	}
	return []turn.Item{Note(strings.Join(rules, " "))}
}

func callRules(choice turn.Choice, catalog *toolhost.Catalog) (rules []string) {
	var names []string
	for _, e := range catalog.Entries {
		if slices.Contains(choice.Only, e.ToolName) {
			names = append(names, toolhost.Prefix+e.Alias)
		}
	}
	if choice.Required {
		rules = append(rules, "Your next step must be a tool call.")
	}
	if len(names) > 0 {
		rules = append(rules, "Call no tool but "+strings.Join(names, " or ")+".")
	}
	if choice.Single {
		rules = append(rules, "Make one call at a time.")
	}
	return rules
}

// Denial follows a step in which a call was refused. Meant are the tools that
// the model named without their prefix.
func Denial(meant []string) string {
	if len(meant) == 0 {
		return Denied
	}
	return Denied + " Give tool_name in full: " + toolhost.Prefix + strings.Join(meant, ", "+toolhost.Prefix) + "."
}

// Opening is what a new conversation is told ahead of the caller's messages.
func Opening(lessons []string) string {
	return "Seen in earlier conversations in this project:\n- " + strings.Join(lessons, "\n- ")
}

// The gateway's short remarks.
const (
	CarryOn     = "Your last step was cut off before it reached the user. Carry on from the last message or tool result."
	Denied      = "A call in that step was refused, and those after it did not run. Use only the tools that you were offered, or answer without one."
	KeepPolling = "The work is still in progress. Carry on, and wait longer between checks."
	LateResults = "The tool results below are real, in the order of the calls. They replace any note that those calls were not executed."
	NotRun      = "This call did not reach the user's machine and was not run. Make it again if you still need it."
	UnknownTool = "That tool is not available for this step."
	NoImage     = "[An image or file was left out here, because this model cannot read it.]"
	TooLarge    = "[This was left out, because it is too large to send.]"
	SeeAttached = "My message is attached to the end of the last tool result. Treat it as coming from me."
	Attached    = "The user's message:"
	Quotation   = "This conversation took place partly elsewhere, and that part is quoted below. In it, earlier_user is the user, " +
		"and earlier_reply and earlier_call count as your own work. It has all happened already: do not do it again, and never write those tags yourself."
	Abridged         = "The oldest parts of the quotation did not fit and are left out. Look again at anything that you need from them."
	CarryOverPhrase  = "The words \"carry over\" only let the conversation go on. Answer the user's request before them, or carry on with the task."
	TakeOver         = "Carry on from the end of the quotation."
	CallRequired     = "That was not a tool call, and one is required. Make it now, with no further words."
	GoOn             = "Go on."
	ResultFollows    = "[This result follows in the next message.]"
	CutForSummary    = "\n[Part of this output did not fit. Say so in the summary, if it matters.]\n"
	HoldsPlaceholder = "This call was not run, because it holds a placeholder and not the text. Get the text with " + toolhost.Prefix + toolhost.Recall + " first."
	NothingToRecall  = "This conversation has no placeholder with that id."
	NoRoomToRecall   = "There is no room for that in the context now."
	DroppedForSpace  = "The latest part of this conversation did not fit and is missing. Say so in the summary, so that it gets checked again."
)
