package responses

import (
	"bytes"
	"encoding/json/jsontext"
	"math"
	"strconv"
	"strings"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

// RepairNumbers writes 7.0 as 7, because Grok writes whole numbers as floats and a
// strict client rejects those for its integer parameters. All else stays byte for byte.
func RepairNumbers(call *turn.Item) {
	if !call.Freeform {
		call.Arguments = withIntegers(jsontext.Value(call.Arguments))
	}
}

func withIntegers(input jsontext.Value) string {
	var fixed []byte
	copied := 0
	decoder := jsontext.NewDecoder(bytes.NewBuffer(input), wire.Lenient)
	for {
		if decoder.PeekKind() != '0' {
			if _, err := decoder.ReadToken(); err != nil {
				return string(append(fixed, input[copied:]...))
			}
			continue
		}
		number, err := decoder.ReadValue()
		if err != nil {
			return string(input)
		}
		if whole, ok := wholeFloat(number); ok {
			end := int(decoder.InputOffset())
			fixed = strconv.AppendInt(append(fixed, input[copied:end-len(number)]...), whole, 10)
			copied = end
		}
	}
}

func wholeFloat(number []byte) (int64, bool) {
	if !bytes.ContainsAny(number, ".eE") {
		return 0, false
	}
	f, err := strconv.ParseFloat(string(number), 64)
	if err != nil || f != math.Trunc(f) || math.Abs(f) >= 1<<53 {
		return 0, false
	}
	// Parsing rounds, so a fraction can pass for a whole number until the digits
	// are compared.
	mantissa, _, _ := strings.Cut(strings.ToLower(string(number)), "e")
	return int64(f), significant(mantissa) == significant(strconv.FormatInt(int64(f), 10))
}

func significant(decimal string) string {
	return strings.Trim(strings.Replace(decimal, ".", "", 1), "-0")
}
