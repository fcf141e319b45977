package turn

// Grok's tokenizer is not at hand, so sizes are estimates.
const (
	bytesPerToken  = 4
	tokensPerImage = 1200
	tokensPerLabel = 8
)

// Tokens estimates an item's size.
func (it Item) Tokens() int {
	size, images := len(it.Arguments), 0
	for _, p := range it.Parts {
		if size += len(p.Text); p.Attachment != nil {
			images++
		}
	}
	return TokensOf(size, images)
}

// TokensOf estimates the size of an item with some bytes of text, and some images.
func TokensOf(bytes, images int) int {
	return bytes/bytesPerToken + images*tokensPerImage + tokensPerLabel
}

// Tokens estimates a whole request's size, and decodes all of it to do so.
func (r *Request) Tokens() (int, error) {
	tools, err := r.Tools.Get()
	tokens := len(r.Instructions) / bytesPerToken
	for _, t := range tools {
		tokens += (len(t.Name)+len(t.Description)+len(t.Parameters))/bytesPerToken + tokensPerLabel
	}
	for i := 0; i < len(r.History) && err == nil; i++ {
		var it Item
		it, err = r.History[i].Get()
		tokens += it.Tokens()
	}
	return tokens, err
}
