package assets

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
)

// A picture is a square whose coordinates run from -0.5 to 0.5.
type picture struct{ *image.NRGBA }

func newPicture(size int) picture { return picture{image.NewNRGBA(image.Rect(0, 0, size, size))} }

func (p picture) fill(s shape, paint func(point) color.NRGBA) {
	size := float64(p.Rect.Dx())
	for y := range p.Rect.Dy() {
		for x := range p.Rect.Dx() {
			at := point{(float64(x)+0.5)/size - 0.5, (float64(y)+0.5)/size - 0.5}
			if cover := clamp(0.5 - s(at)*size); cover > 0 {
				p.SetNRGBA(x, y, over(faded(paint(at), cover), p.NRGBAAt(x, y)))
			}
		}
	}
}

func flat(c color.NRGBA) func(point) color.NRGBA { return func(point) color.NRGBA { return c } }

func faded(c color.NRGBA, share float64) color.NRGBA {
	c.A = uint8(math.Round(float64(c.A) * share))
	return c
}

func blend(from, to color.NRGBA, share float64) color.NRGBA {
	mix := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + (float64(b)-float64(a))*clamp(share))) }
	return color.NRGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), mix(from.A, to.A)}
}

func over(top, under color.NRGBA) color.NRGBA {
	if top.A == 0 {
		return under
	}
	alpha := float64(top.A) + float64(under.A)*(1-float64(top.A)/255)
	c := blend(under, top, float64(top.A)/alpha)
	c.A = uint8(math.Round(alpha))
	return c
}

func (p picture) encode() []byte {
	var b bytes.Buffer
	_ = png.Encode(&b, p.NRGBA) // a buffer cannot fail
	return b.Bytes()
}
