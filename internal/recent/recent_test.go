package recent_test

import (
	"testing"

	"gamerelay/internal/recent"
)

func TestKeepsWhatIsUsedAndForgetsTheRest(t *testing.T) {
	m := recent.New[int, int](10)
	for i := range 100 {
		m.Put(i, -i)
		if _, found := m.Get(0); !found {
			t.Fatalf("the key in constant use was dropped after %d others", i)
		}
	}
	if _, found := m.Get(70); found {
		t.Error("a key unused for three generations is still held")
	}
	if value, _ := m.Get(95); value != -95 {
		t.Errorf("Get(95) = %d", value)
	}
	m.Delete(95)
	if _, found := m.Get(95); found {
		t.Error("a deleted key came back")
	}
}
