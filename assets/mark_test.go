package assets

import "testing"

func TestEveryStateLooksDifferent(t *testing.T) {
	seen := map[string]Mark{}
	for _, activity := range []Activity{Idle, Working, Attention} {
		for _, m := range []Mark{{}, {Known: true}, {Known: true, Left: 50}, {Known: true, Left: 50, Old: true}, {Known: true, Left: 100}} {
			m.Activity = activity
			for _, picture := range [][]byte{m.Template(), m.Tile()} {
				if other, same := seen[string(picture)]; same {
					t.Errorf("%+v looks like %+v", m, other)
				}
				seen[string(picture)] = m
			}
		}
	}
}
