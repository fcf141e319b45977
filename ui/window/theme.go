package window

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// Colours and sizes beyond Fyne's own.
const (
	colorCard     fyne.ThemeColorName = "card"
	colorSidebar  fyne.ThemeColorName = "sidebar"
	colorMuted    fyne.ThemeColorName = "muted"
	colorTrack    fyne.ThemeColorName = "track"
	colorCaution  fyne.ThemeColorName = "caution"
	colorForecast fyne.ThemeColorName = "forecast"
	colorNone     fyne.ThemeColorName = "none"

	sizeCode fyne.ThemeSizeName = "code"
)

// palette holds each colour for a light desktop and for a dark one, as RGBA.
var palette = map[fyne.ThemeColorName][2]uint32{
	theme.ColorNameBackground:          {0xf6f6f9ff, 0x17171dff},
	theme.ColorNameForeground:          {0x1c1c26ff, 0xededf3ff},
	theme.ColorNamePrimary:             {0x5148e5ff, 0x6d66f6ff},
	theme.ColorNameForegroundOnPrimary: {0xffffffff, 0xffffffff},
	theme.ColorNameForegroundOnError:   {0xffffffff, 0x17171dff},
	theme.ColorNameHyperlink:           {0x5148e5ff, 0xa5a0ffff},
	theme.ColorNameButton:              {0xececf2ff, 0x33333fff},
	theme.ColorNameDisabledButton:      {0xf1f1f5ff, 0x272730ff},
	theme.ColorNameDisabled:            {0xa4a4b0ff, 0x6c6c7aff},
	theme.ColorNameFocus:               {0x5148e530, 0x8d87ff40},
	theme.ColorNameSelection:           {0x5148e524, 0x8d87ff30},
	theme.ColorNameInputBackground:     {0xf6f6f9ff, 0x17171dff},
	theme.ColorNameInputBorder:         {0xb9b9c6ff, 0x565666ff},
	theme.ColorNameOverlayBackground:   {0xffffffff, 0x26262fff},
	theme.ColorNameSeparator:           {0xe4e4ebff, 0x30303bff},
	theme.ColorNameShadow:              {0x14142840, 0x00000080},
	theme.ColorNameSuccess:             {0x14865aff, 0x4cd6a0ff},
	theme.ColorNameWarning:             {0xb86a00ff, 0xf5b445ff},
	theme.ColorNameError:               {0xcf2f3fff, 0xff7580ff},
	colorCard:                          {0xffffffff, 0x212129ff},
	colorSidebar:                       {0xececf2ff, 0x111116ff},
	colorMuted:                         {0x666676ff, 0x9c9cacff},
	colorTrack:                         {0xe4e4ecff, 0x363643ff},
	colorCaution:                       {0xfff2d9ff, 0x382d17ff},
	colorForecast:                      {0xc4c1f7ff, 0x413e7dff},
	colorNone:                          {},
}

var sizes = map[fyne.ThemeSizeName]float32{
	theme.SizeNameText: 13, theme.SizeNameCaptionText: 12, theme.SizeNameSubHeadingText: 16, theme.SizeNameHeadingText: 22,
	theme.SizeNameInnerPadding: innerPadding, theme.SizeNameInputRadius: 7, theme.SizeNameInlineIcon: 18,
	theme.SizeNameLineSpacing: 2, sizeCode: 34,
}

// innerPadding is the margin that Fyne keeps around any text.
const innerPadding = 7

// look is Fyne's theme in our colours. It follows the system's light or dark.
type look struct{ fyne.Theme }

func (l look) Color(name fyne.ThemeColorName, variant fyne.ThemeVariant) color.Color {
	pair, ours := palette[name]
	if !ours {
		return l.Theme.Color(name, variant)
	}
	rgba := pair[1]
	if variant == theme.VariantLight {
		rgba = pair[0]
	}
	return color.NRGBA{R: uint8(rgba >> 24), G: uint8(rgba >> 16 & 0xff), B: uint8(rgba >> 8 & 0xff), A: uint8(rgba & 0xff)}
}

func (l look) Size(name fyne.ThemeSizeName) float32 {
	if size, ours := sizes[name]; ours {
		return size
	}
	return l.Theme.Size(name)
}
