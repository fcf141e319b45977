// Package assets draws the gateway's mark: an arch that doubles as the
// allowance meter, with a spark passing through it.
package assets

//go:generate go run generate.go

import "image/color"

// Activity is what the middle of the arch shows.
type Activity int

// The activities.
const (
	Idle Activity = iota
	Working
	Attention
	Paused
)

// A Mark is one state of the menu-bar icon.
type Mark struct {
	Activity Activity
	// Known is false when the allowance is not, and the arch is then dotted.
	Known bool
	// Left is the percentage of the arch that is lit, more faintly when Old.
	Left int
	Old  bool
}

var (
	black  = color.NRGBA{A: 255}
	white  = color.NRGBA{255, 255, 255, 255}
	night  = color.NRGBA{24, 24, 48, 255}
	indigo = color.NRGBA{88, 80, 236, 255}
	mint   = color.NRGBA{110, 240, 200, 255}
	amber  = color.NRGBA{255, 190, 60, 255}
)

const traySize = 64

// Template returns a PNG in black and transparency, which macOS tints.
func (m Mark) Template() []byte {
	p := newPicture(traySize)
	m.draw(p, 1.22, black, black)
	return p.encode()
}

// Tile returns a PNG with a background of its own, because a Linux panel may be
// any colour and does not say which.
func (m Mark) Tile() []byte {
	p := newPicture(traySize)
	p.fill(roundedSquare(0.5, 0.22), flat(color.NRGBA{110, 110, 140, 255}))
	p.fill(roundedSquare(0.475, 0.2), flat(night))
	m.draw(p, 0.95, white, [...]color.NRGBA{Idle: white, Working: mint, Attention: amber, Paused: amber}[m.Activity])
	return p.encode()
}

func (m Mark) draw(p picture, scale float64, frame, middle color.NRGBA) {
	if m.Known {
		p.fill(arch(1).scaled(scale), flat(faded(frame, 0.28)))
		if m.Old {
			frame = faded(frame, 0.5)
		}
		if m.Left > 0 {
			p.fill(arch(float64(m.Left)/100).scaled(scale), flat(frame))
		}
	} else {
		const dots = 9
		for i := range dots {
			p.fill(circle(archPoint(float64(i)/(dots-1)), archStroke).scaled(scale), flat(frame))
		}
	}
	switch m.Activity {
	case Idle:
		p.fill(circle(point{0, 0.08}, 0.065).scaled(scale), flat(middle))
	case Working:
		p.fill(spark(point{0, 0.08}, 0.23).scaled(scale), flat(middle))
	case Paused:
		for _, x := range []float64{-0.085, 0.085} {
			p.fill(line(point{x, -0.05}, point{x, 0.25}, 0.05).scaled(scale), flat(middle))
		}
	case Attention:
		p.fill(line(point{0, -0.09}, point{0, 0.12}, 0.06).scaled(scale), flat(middle))
		p.fill(circle(point{0, 0.3}, 0.068).scaled(scale), flat(middle))
	}
}

// AppIcon returns the application's icon as a PNG, with the margin that macOS
// expects around it.
func AppIcon(size int) []byte {
	p := newPicture(size)
	p.fill(roundedSquare(0.402, 0.18), func(at point) color.NRGBA { return blend(indigo, night, 0.5+at.y*0.95+at.x*0.25) })
	const scale = 0.66
	p.fill(arch(1).scaled(scale), flat(faded(white, 0.25)))
	p.fill(arch(0.76).scaled(scale), flat(white))
	p.fill(spark(point{0, 0.07}, 0.21).scaled(scale), flat(mint))
	return p.encode()
}

// Dot returns a PNG of a small disc, for a menu row.
func Dot(c color.NRGBA) []byte {
	p := newPicture(32)
	p.fill(circle(point{}, 0.27), flat(c))
	return p.encode()
}
