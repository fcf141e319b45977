package wire

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"math"

	"gateway/engine/turn"
)

// Given is set by a member that asks for something: any value but null, false, zero or an empty one.
type Given bool

// UnmarshalJSONFrom reads a value of any shape, and keeps none of it.
func (g *Given) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	value, err := d.ReadValue()
	*g = value.Kind() != 'n' && value.Kind() != 'f' && len(bytes.Trim(value, "-0.\"[]{} \t\r\n")) > 0
	return err
}

// Refuse is the error for a member that we cannot honour, or nil if it was not given.
func (g Given) Refuse(member string) error {
	if !g {
		return nil
	}
	return turn.ErrUnsupported.Saying("The gateway does not support %s, so leave it out of the request.", member)
}

// A Name is a string within MaxName.
type Name string

// Shape words what the member should be.
func (*Name) Shape() string { return "a string of at most 1 KiB" }

// UnmarshalJSONFrom reads the string. A null counts as an empty one.
func (n *Name) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	token, err := d.ReadToken()
	if err != nil || token.Kind() == 'n' {
		return err
	}
	if *n = Name(token.String()); token.Kind() != '"' || len(*n) > MaxName {
		return ErrWrongShape
	}
	return nil
}

// Randomness is the members that say how freely the model picks its words, which every API spells alike.
type Randomness struct {
	Temperature *float64 `json:"temperature"`
	TopP        *float64 `json:"top_p"`
}

// Sampling checks them, and the limit on output that a request gave as limitName.
func (r Randomness) Sampling(maxTemperature float64, limit *float64, limitName string) (s turn.Sampling, err error) {
	if limit != nil {
		if *limit < 1 || *limit != math.Trunc(*limit) {
			return s, Invalid("%s must be a whole number above 0", limitName)
		}
		s.MaxOutput = int(min(*limit, math.MaxInt32)) // the CLI holds it in 32 bits
	}
	if s.Temperature, err = fraction(r.Temperature, maxTemperature, "temperature"); err == nil {
		s.TopP, err = fraction(r.TopP, 1, "top_p")
	}
	return s, err
}

func fraction(value *float64, most float64, name string) (turn.Fraction, error) {
	switch {
	case value == nil:
		return turn.Fraction{}, nil
	case *value < 0 || *value > most:
		return turn.Fraction{}, Invalid("%s must be between 0 and %g", name, most)
	default:
		return turn.Fraction{Value: *value, IsSet: true}, nil
	}
}

// Odds is the members of OpenAI's APIs that read or bend the odds of tokens. The CLI has no setting for any.
type Odds struct {
	TopLogprobs      Given `json:"top_logprobs"`
	PresencePenalty  Given `json:"presence_penalty"`
	FrequencyPenalty Given `json:"frequency_penalty"`
}

// RefuseOdds names the first that was given.
func (o Odds) RefuseOdds() error {
	return cmp.Or(o.TopLogprobs.Refuse("top_logprobs"),
		o.PresencePenalty.Refuse("presence_penalty"), o.FrequencyPenalty.Refuse("frequency_penalty"))
}

// Null is a member that a specification requires, and that we never have a value for.
type Null = *struct{}
