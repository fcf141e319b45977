package assets

import "math"

type point struct{ x, y float64 }

// A shape gives a point's distance from its edge, which is negative inside.
// That is all it takes to draw a smooth edge at any size.
type shape func(point) float64

func (s shape) scaled(by float64) shape {
	return func(p point) float64 { return s(point{p.x / by, p.y / by}) * by }
}

func clamp(share float64) float64 { return min(max(share, 0), 1) }

func circle(centre point, radius float64) shape {
	return func(p point) float64 { return math.Hypot(p.x-centre.x, p.y-centre.y) - radius }
}

func line(from, to point, radius float64) shape {
	dx, dy := to.x-from.x, to.y-from.y
	return func(p point) float64 {
		along := clamp(((p.x-from.x)*dx + (p.y-from.y)*dy) / (dx*dx + dy*dy))
		return circle(point{from.x + along*dx, from.y + along*dy}, radius)(p)
	}
}

func roundedSquare(half, radius float64) shape {
	return func(p point) float64 {
		x, y := math.Abs(p.x)-half+radius, math.Abs(p.y)-half+radius
		return math.Hypot(max(x, 0), max(y, 0)) + min(max(x, y), 0) - radius
	}
}

// spark is what four touching circles leave between them, slightly thickened.
func spark(centre point, reach float64) shape {
	const thickness = 0.016
	reach -= thickness
	return func(p point) float64 {
		x, y := math.Abs(p.x-centre.x), math.Abs(p.y-centre.y)
		if x > reach || y > reach {
			return math.Hypot(max(x, y)-reach, min(x, y)) - thickness
		}
		return reach - math.Hypot(x-reach, y-reach) - thickness
	}
}

// The arch is two legs under a half circle that is centred on the origin.
const (
	archRadius = 0.31
	archLeg    = 0.31
	archStroke = 0.062
	archLength = 2*archLeg + math.Pi*archRadius
)

// archPoint goes from the left foot at 0 to the right foot at 1.
func archPoint(share float64) point {
	switch along := share * archLength; {
	case along < archLeg:
		return point{-archRadius, archLeg - along}
	case along > archLength-archLeg:
		return point{archRadius, along - (archLength - archLeg)}
	default:
		sin, cos := math.Sincos((along - archLeg) / archRadius)
		return point{-archRadius * cos, -archRadius * sin}
	}
}

// arch runs from the left foot for a share of its length.
func arch(share float64) shape {
	return func(p point) float64 {
		along := archLeg + math.Atan2(-p.y, -p.x)*archRadius
		if p.y >= 0 && p.x < 0 {
			along = archLeg - p.y
		} else if p.y >= 0 {
			along = archLength - archLeg + p.y
		}
		return circle(archPoint(min(max(along/archLength, 0), share)), archStroke)(p)
	}
}
