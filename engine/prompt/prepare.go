package prompt

import (
	"cmp"
	"slices"
	"strings"

	"gateway/engine/turn"
)

// MaxNewBytes bounds what one request may add to a conversation. It is several
// times any model's context.
const MaxNewBytes = 16 << 20

// Prepare checks that a request's new items and its tool choice can be put to the
// model. An attachment that the model cannot take is refused in a message. In a
// tool result or context it gives way to a note, because the caller cannot take
// those back and its conversation would be stuck for good. Lenient does the same
// for every message but the newest, and for what is too large among them, unless the
// caller has no conversation to lose yet.
func Prepare(items []turn.Item, req *turn.Request, model turn.Model, lenient bool) ([]turn.Item, error) {
	lenient = lenient && !isScriptsFirst(req)
	items, size, newest := slices.Clone(items), 0, newestMessage(items, req.Traits)
	for i := range items {
		it := &items[i]
		it.Parts = slices.DeleteFunc(slices.Clone(it.Parts), func(p turn.Part) bool { return p.Redundant })
		for j, p := range it.Parts {
			switch {
			case p.Attachment == nil, model.Images && p.Attachment.MIME != "":
			case it.Kind == turn.Output || it.Kind == turn.Context || lenient && i < newest:
				it.Parts[j] = turn.Part{Text: NoImage}
			default:
				return nil, refuse(p.Attachment)
			}
		}
		if it.Kind == turn.Developer && len(it.Parts) == 0 {
			it.Kind = turn.Blank
		}
		size += len(it.Arguments) + bytesOf(*it)
	}
	if lenient && newest < len(items) {
		size = dropLarge(items[:newest], size)
	}
	if size > MaxNewBytes {
		return nil, turn.ErrTooLarge.Saying("The request adds more than %d MiB to the conversation, so send less at once.", MaxNewBytes>>20)
	}
	return items, cmp.Or(checkInstructions(req), checkChoice(req))
}

// isScriptsFirst reports whether a request opens a conversation that has no id. A client
// that gives one may keep a message that was refused, and send it again ahead of the next.
func isScriptsFirst(req *turn.Request) bool {
	return req.Nameless != "" && req.History.AfterModel() == 0
}

func refuse(attachment *turn.Attachment) error {
	if attachment.MIME != "" {
		return turn.ErrImage
	}
	return turn.ErrImage.Saying("The model cannot be given a PDF, audio or a link, and takes images only inline as data URIs, so remove the link or file.")
}

// checkInstructions decodes nothing unless the body is large enough to be at fault.
func checkInstructions(req *turn.Request) error {
	size := len(req.Instructions)
	for i := 0; req.Bytes > MaxNewBytes && i < len(req.History); i++ {
		it, _ := req.History[i].Get() // the planner has reported any error
		if it.Kind != turn.Developer {
			break
		}
		size += bytesOf(it)
	}
	if size > MaxNewBytes {
		return turn.ErrTooLarge.Saying("The request's instructions are over the limit of %d MiB, so shorten them.", MaxNewBytes>>20)
	}
	return nil
}

// newestMessage is where the user's last message starts, or else the end of the items.
// Where each block is an item, the attachments ahead of its text belong to it.
func newestMessage(items []turn.Item, traits turn.Traits) int {
	start := len(items)
	for i, it := range items {
		if it.Typed() {
			start = i
		}
	}
	for !traits.WholeMessages && start > 0 && start < len(items) && items[start-1].Typed() && items[start-1].Text() == "" {
		start--
	}
	return start
}

// dropLarge puts a note in the place of large items until the size is within the limit.
func dropLarge(items []turn.Item, size int) int {
	for i := range items {
		if bytes := bytesOf(items[i]); size > MaxNewBytes && bytes > 64<<10 {
			items[i].Parts, size = []turn.Part{{Text: TooLarge}}, size-bytes
		}
	}
	return size
}

func bytesOf(it turn.Item) (size int) {
	for _, p := range it.Parts {
		if size += len(p.Text); p.Attachment != nil {
			size += len(p.Attachment.Base64)
		}
	}
	return size
}

func checkChoice(req *turn.Request) error {
	if !req.Choice.Required && len(req.Choice.Only) == 0 {
		return nil
	}
	tools, err := req.Tools.Get()
	if err != nil {
		return err
	}
	offered := make(map[turn.ToolName]bool, len(tools))
	for _, t := range tools {
		offered[t.ToolName] = true
	}
	if len(tools) == 0 || slices.ContainsFunc(req.Choice.Only, func(name turn.ToolName) bool { return !offered[name] }) {
		return turn.ErrInvalid.Saying("The request is not valid: tool_choice asks for a tool that is not in tools.")
	}
	return nil
}

// Shorten cuts the middle out of some tool results, until about this many tokens are gone.
// Each keeps its start and its end.
func Shorten(items []turn.Item, excess int) {
	const leastHalf = 256 // bytes
	total := 0
	for _, it := range items {
		if it.Kind == turn.Output {
			total += it.Tokens()
		}
	}
	for i, it := range items {
		text := it.Text()
		if half := max(len(text)*(total-excess)/max(total, 1)/2, leastHalf); it.Kind == turn.Output && len(text) > 2*half+len(CutForSummary) {
			items[i].Parts = []turn.Part{{Text: strings.ToValidUTF8(text[:half]+CutForSummary+text[len(text)-half:], "")}}
		}
	}
}
