package policies_test

import (
	"testing"

	"gamerelay/policies"
)

func TestAmendedKinds(t *testing.T) {
	for _, c := range []struct {
		kinds    string
		admitted map[int]bool
		want     string
	}{
		{"1-3,7", nil, "1-3,7"},
		{"1-3,5-7", map[int]bool{4: true, 9: false}, "1-7"},
		{"1-5", map[int]bool{1: false, 3: false, 4: true, 65535: true}, "2,4-5,65535"},
		{"all", map[int]bool{0: false, 65535: false}, "1-65534"},
		{"7", map[int]bool{7: false}, ""},
	} {
		kinds, err := policies.ParseKinds(c.kinds)
		if got := kinds.Amend(c.admitted).String(); err != nil || got != c.want {
			t.Errorf("%s with %v: got %q, %v; want %q", c.kinds, c.admitted, got, err, c.want)
		}
	}
}
