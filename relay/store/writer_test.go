package store

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestBulkWaitsForAShortQueueAndOthersDoNot(t *testing.T) {
	for name, relieve := range map[string]func(*queue){"taken": func(q *queue) { q.take() }, "closed": (*queue).close} {
		synctest.Test(t, func(t *testing.T) {
			s := &Store{queue: newQueue()}
			for s.queue.bytes < shortQueueBytes {
				s.AwaitShortQueue()
				s.Submit(new(Write))
			}
			var passed atomic.Bool
			go func() {
				s.AwaitShortQueue()
				passed.Store(true)
			}()
			s.Submit(new(Write))
			if synctest.Wait(); passed.Load() {
				t.Errorf("%s: bulk passed a long queue", name)
			}
			for s.queue.bytes < 2*maxBatchBytes { // more than one take, and all of it later
				s.Submit(new(Write))
			}
			relieve(s.queue)
			if synctest.Wait(); !passed.Load() {
				t.Errorf("%s: bulk still waits", name)
			}
		})
	}
}
