package window

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// The styles of text.
var (
	body     = style(theme.SizeNameText, theme.ColorNameForeground, fyne.TextStyle{})
	strong   = style(theme.SizeNameText, theme.ColorNameForeground, fyne.TextStyle{Bold: true})
	caption  = style(theme.SizeNameCaptionText, colorMuted, fyne.TextStyle{})
	subtitle = style(theme.SizeNameSubHeadingText, theme.ColorNameForeground, fyne.TextStyle{Bold: true})
	title    = style(theme.SizeNameHeadingText, theme.ColorNameForeground, fyne.TextStyle{Bold: true})
	command  = style(theme.SizeNameText, theme.ColorNameForeground, fyne.TextStyle{Monospace: true})
	bigCode  = style(sizeCode, theme.ColorNameForeground, fyne.TextStyle{Monospace: true})
)

func style(size fyne.ThemeSizeName, color fyne.ThemeColorName, text fyne.TextStyle) widget.RichTextStyle {
	return widget.RichTextStyle{SizeName: size, ColorName: color, TextStyle: text, Inline: true}
}

// A text is a label with any colour and no margin. It never reads markup.
type text struct {
	widget.BaseWidget
	rich    *widget.RichText
	segment *widget.TextSegment
}

// label is as wide as its words.
func label(style widget.RichTextStyle, words string) *text {
	t := &text{segment: &widget.TextSegment{Style: style, Text: words}}
	t.rich = widget.NewRichText(t.segment)
	t.ExtendBaseWidget(t)
	return t
}

// line ends in an ellipsis when it does not fit.
func line(style widget.RichTextStyle, words string) *text {
	t := label(style, words)
	t.rich.Truncation = fyne.TextTruncateEllipsis
	return t
}

func paragraph(style widget.RichTextStyle, words string) *text {
	t := label(style, words)
	t.rich.Wrapping = fyne.TextWrapWord
	return t
}

func (t *text) aligned(to fyne.TextAlign) *text {
	t.segment.Style.Alignment = to
	return t
}

func (t *text) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(inset(-innerPadding, -innerPadding, t.rich))
}

func (t *text) set(words string) {
	if t.segment.Text != words {
		t.segment.Text = words
		t.rich.Refresh()
	}
}

// setOrHide leaves no gap where there is nothing to say.
func (t *text) setOrHide(words string) {
	t.set(words)
	showIf(words != "", t)
}

func (t *text) tint(color fyne.ThemeColorName) {
	if t.segment.Style.ColorName != color {
		t.segment.Style.ColorName = color
		t.rich.Refresh()
	}
}
