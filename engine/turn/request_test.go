package turn

import "testing"

func TestALazyValueIsDecodedOnceAndOnlyWhenAsked(t *testing.T) {
	decoded := 0
	count := func(raw []byte, _ int) (string, error) { decoded++; return string(raw), nil }
	a, same, other := Defer([]byte("a"), 0, count), Defer([]byte("a"), 1, count), Defer([]byte("b"), 0, count)
	if a.Sum() != same.Sum() || a.Sum() == other.Sum() || decoded != 0 {
		t.Errorf("sums %x %x %x after %d decodings", a.Sum(), same.Sum(), other.Sum(), decoded)
	}
	for range 2 {
		if got, err := a.Get(); got != "a" || err != nil || decoded != 1 {
			t.Errorf("got %q, %v after %d decodings", got, err, decoded)
		}
	}
}

func TestBeyondNeverGoesNegative(t *testing.T) {
	got := Spend{FreshInput: 5, Output: 1, Calls: 2}.Beyond(Usage{FreshInput: 2, Output: 9}.Spend())
	if got != (Spend{FreshInput: 3, Calls: 1}) {
		t.Errorf("got %+v", got)
	}
}
