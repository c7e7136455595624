package store

import (
	"math/rand/v2"
	"testing"
)

func TestArrivalsMergeSpilledRuns(t *testing.T) {
	const count = 1000
	order := &arrivals{dir: t.TempDir(), runSize: 64}
	defer order.close()
	for _, seq := range rand.New(rand.NewPCG(1, 1)).Perm(count) {
		if err := order.add(append40(make([]byte, 16), uint64(seq))); err != nil {
			t.Fatal(err)
		}
	}
	var next uint64
	err := order.drain(func(key homeKey) error {
		if key.seq() != next {
			t.Fatalf("got %d, want %d", key.seq(), next)
		}
		next++
		return nil
	})
	if err != nil || next != count {
		t.Fatalf("got %d keys, %v", next, err)
	}
}
