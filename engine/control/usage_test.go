package control

import "testing"

func TestFiguresAreWordedShortlyAndUnknownIsNeverZero(t *testing.T) {
	for want, got := range map[string]string{
		"unknown":       Spend{UnpricedCalls: 1}.Cost(),
		"$1.50":         Spend{CostUSD: new(1.5)}.Cost(),
		"$0.0020":       Spend{CostUSD: new(0.002)}.Cost(),
		"$1.50 or more": Spend{CostUSD: new(1.5), UnpricedCalls: 1}.Cost(),
		"–":             Spend{}.CacheShare(),
		"75%":           Spend{FreshInputTokens: 1, CachedInputTokens: 3}.CacheShare(),
		"999":           Abbreviate(999),
		"999.9k":        Abbreviate(999_949),
		"1.0M":          Abbreviate(999_950),
		"1.0B":          Abbreviate(999_950_000),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
