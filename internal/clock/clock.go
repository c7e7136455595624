// Package clock lets tests move time instead of waiting for it.
package clock

import (
	"slices"
	"sync"
	"time"
)

// Clock tells the time and wakes sleepers.
type Clock interface {
	Now() time.Time
	// After delivers one value once d has passed.
	After(d time.Duration) <-chan time.Time
}

// System is the machine's clock.
type System struct{}

// Now implements Clock.
func (System) Now() time.Time { return time.Now() }

// After implements Clock.
func (System) After(d time.Duration) <-chan time.Time { return time.After(d) }

// Manual is a Clock that stands still until it is moved.
type Manual struct {
	mu       sync.Mutex
	changed  sync.Cond
	now      time.Time
	sleepers []sleeper
}

type sleeper struct {
	until time.Time
	wake  chan time.Time
}

// NewManual returns a clock that shows now.
func NewManual(now time.Time) *Manual {
	m := &Manual{now: now}
	m.changed.L = &m.mu
	return m
}

// Now implements Clock.
func (m *Manual) Now() time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.now
}

// After implements Clock.
func (m *Manual) After(d time.Duration) <-chan time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	wake := make(chan time.Time, 1)
	m.sleepers = append(m.sleepers, sleeper{m.now.Add(d), wake})
	m.wakeDue()
	m.changed.Broadcast()
	return wake
}

// Advance moves the clock on, and wakes the sleepers whose time has come.
func (m *Manual) Advance(d time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.now = m.now.Add(d)
	m.wakeDue()
}

// AwaitSleeper blocks until someone is waiting for a time at most within from now.
func (m *Manual) AwaitSleeper(within time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for !slices.ContainsFunc(m.sleepers, func(s sleeper) bool { return s.until.Sub(m.now) <= within }) {
		m.changed.Wait()
	}
}

func (m *Manual) wakeDue() {
	m.sleepers = slices.DeleteFunc(m.sleepers, func(s sleeper) bool {
		due := !s.until.After(m.now)
		if due {
			s.wake <- m.now
		}
		return due
	})
}
