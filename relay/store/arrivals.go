package store

import (
	"bufio"
	"bytes"
	"cmp"
	"container/heap"
	"errors"
	"io"
	"os"
	"slices"

	"gamerelay/internal/atomicfile"
)

// arrivalRun is 5 MiB of keys.
const arrivalRun = 1 << 18

// arrivals sorts records by seq, which no index does, in bounded memory: full
// runs go to a nameless file, and are merged from there.
type arrivals struct {
	dir     string
	runSize int
	run     []homeKey
	spill   *os.File
	spilled int // runs
}

func (s *Store) newArrivals() *arrivals { return &arrivals{dir: s.db.Dir(), runSize: arrivalRun} }

func (a *arrivals) add(key []byte) (err error) {
	if a.run = append(a.run, homeKey(key)); len(a.run) < a.runSize {
		return nil
	}
	if a.spill == nil {
		if a.spill, err = os.CreateTemp(a.dir, atomicfile.TempPattern); err != nil {
			return err
		}
		if err := os.Remove(a.spill.Name()); err != nil {
			return err
		}
	}
	a.spilled++
	_, err = a.spill.Write(a.takeRun())
	return err
}

func (a *arrivals) takeRun() []byte {
	slices.SortFunc(a.run, func(a, b homeKey) int { return cmp.Compare(a.seq(), b.seq()) })
	sorted := make([]byte, 0, len(a.run)*len(homeKey{}))
	for i := range a.run {
		sorted = append(sorted, a.run[i][:]...)
	}
	a.run = a.run[:0]
	return sorted
}

// count is the number of keys added.
func (a *arrivals) count() int { return a.spilled*a.runSize + len(a.run) }

// drain visits the keys by seq. It can be called once.
func (a *arrivals) drain(visit func(homeKey) error) error {
	sources := []io.Reader{bytes.NewReader(a.takeRun())}
	for i, size := int64(0), int64(a.runSize*len(homeKey{})); i < int64(a.spilled); i++ {
		sources = append(sources, bufio.NewReader(io.NewSectionReader(a.spill, i*size, size)))
	}
	var runs runHeap
	for _, source := range sources {
		if err := runs.offer(&sortedRun{rest: source}); err != nil {
			return err
		}
	}
	for len(runs) > 0 {
		run := heap.Pop(&runs).(*sortedRun)
		if err := visit(run.next); err != nil {
			return err
		}
		if err := runs.offer(run); err != nil {
			return err
		}
	}
	return nil
}

func (a *arrivals) close() {
	if a.spill != nil {
		_ = a.spill.Close() // nothing is kept of it
	}
}

type sortedRun struct {
	next homeKey
	rest io.Reader
}

// runHeap has the run with the lowest seq on top.
type runHeap []*sortedRun

// offer reads the run's next key, and takes the run in unless it has ended.
func (h *runHeap) offer(run *sortedRun) error {
	_, err := io.ReadFull(run.rest, run.next[:])
	if err == nil {
		heap.Push(h, run)
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func (h *runHeap) Len() int           { return len(*h) }
func (h *runHeap) Less(i, j int) bool { return (*h)[i].next.seq() < (*h)[j].next.seq() }
func (h *runHeap) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *runHeap) Push(run any)       { *h = append(*h, run.(*sortedRun)) }

func (h *runHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
