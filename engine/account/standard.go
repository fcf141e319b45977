package account

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gateway/engine/turn"
)

// xAI publishes no prices with its models, and its default can be one that costs
// double. So a model's price is judged from its name and its description.

// The words of a model's name that say something about its price.
var (
	dearWords  = strings.Fields("fast faster quick turbo rapid express speed highspeed priority heavy pro max ultra premium plus")
	smallWords = strings.Fields("mini nano lite small")
	plainWords = strings.Fields("grok build code standard base latest preview beta reasoning")
)

const (
	multiple = `(twice|doubled?|triple|\d[\d.]* ?(x|×|times))`
	price    = `(pric(e|es|ing)|costs?|usage|credits?|allowance|quota)\b`
)

var (
	saysDearer = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`(` + multiple + `|higher|premium|extra|increased|more)( (the|as much|as many|of|your|standard|usual|token))* ` + price,
		`\b(costs?|priced?|pricing|billed|charged|counts)( is| at| as|:)? (` + multiple + `|more|extra|higher|a (higher|premium))`,
		`(usage|limits?|credits|allowance|quota) (` + multiple + ` )?(faster|as fast)`,
		`(more|` + multiple + ` as) (expensive|costly)|pricier|costlier|surcharge`,
	}, "|"))
	saysNoDearer = regexp.MustCompile(`(?i)\b(same|half the|lower|lowest|no (extra|higher)) ` + price + `|cheape(r|st)|costs less|less expensive`)

	// A generation is written 4.7 or 4-7. Longer numbers are dates.
	generationPattern = regexp.MustCompile(`\b\d{1,2}([.-]\d{1,2})?\b`)
	letters           = regexp.MustCompile(`[a-z]+`)
)

// A modelName is an id taken apart: grok-4.7-build-fast is generation 4.7, with
// the tag "fast".
type modelName struct {
	generation float64
	tags       []string // the words that set it apart from its generation's plain model
}

func nameOf(m turn.Model) modelName {
	generation, _ := strconv.ParseFloat(strings.ReplaceAll(generationPattern.FindString(m.ID), "-", "."), 64)
	words := letters.FindAllString(strings.ToLower(m.ID), -1)
	return modelName{generation, slices.DeleteFunc(words, func(word string) bool { return slices.Contains(plainWords, word) })}
}

func (n modelName) has(words []string) bool {
	return slices.ContainsFunc(n.tags, func(tag string) bool { return slices.Contains(words, tag) })
}

func isDear(m turn.Model, all []turn.Model) bool {
	name := nameOf(m)
	hasSibling := func(matches func(modelName) bool) bool {
		return slices.ContainsFunc(all, func(other turn.Model) bool {
			sibling := nameOf(other)
			return sibling.generation == name.generation && matches(sibling)
		})
	}
	switch {
	case name.has(dearWords):
		return true
	case saysNoDearer.MatchString(m.Description):
		return false
	case len(name.tags) == 0: // its description may well give the price of a dear sibling
		return saysDearer.MatchString(m.Description) && !hasSibling(func(n modelName) bool { return n.has(dearWords) })
	case saysDearer.MatchString(m.Description):
		return true
	default: // a tag that we do not know is a risk, where there is a plain model to take
		return !name.has(smallWords) && hasSibling(func(n modelName) bool { return len(n.tags) == 0 })
	}
}

// standardFirst takes an account's models, with xAI's default first, and moves
// the dear ones to the end. A dear default gives way to the standard model of
// its own generation, or else of the newest.
func standardFirst(models []turn.Model) []turn.Model {
	var standard, dear []turn.Model
	for _, m := range models {
		if m.Dear = isDear(m, models); m.Dear {
			dear = append(dear, m)
		} else {
			standard = append(standard, m)
		}
	}
	if len(dear) > 0 && dear[0].ID == models[0].ID {
		wanted := nameOf(models[0]).generation
		slices.SortStableFunc(standard, func(x, y turn.Model) int {
			a, b := nameOf(x), nameOf(y)
			return cmp.Or(
				trueFirst(!a.has(smallWords), !b.has(smallWords)),
				trueFirst(a.generation == wanted, b.generation == wanted),
				cmp.Compare(b.generation, a.generation),
				cmp.Compare(len(a.tags), len(b.tags)))
		})
	}
	return append(standard, dear...)
}

func trueFirst(a, b bool) int {
	rank := map[bool]int{false: 1}
	return rank[a] - rank[b]
}
