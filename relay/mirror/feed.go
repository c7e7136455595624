package mirror

import (
	"slices"
	"sync"

	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// Feed passes newly stored events to the syncs that follow. A store keeps its listeners
// for good, so one Feed serves all syncs. The zero value is ready to use.
type Feed struct {
	mu       sync.Mutex
	watchers []*func(*wire.Event)
}

// Applied implements store.Listener.
func (f *Feed) Applied(w *store.Write) {
	if w.Event == nil || w.Outcome != store.Stored {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, watcher := range f.watchers {
		(*watcher)(w.Event)
	}
}

// Settled implements store.Listener.
func (f *Feed) Settled() {}

func (f *Feed) watch(watcher func(*wire.Event)) (stop func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.watchers = append(f.watchers, &watcher)
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.watchers = slices.DeleteFunc(f.watchers, func(w *func(*wire.Event)) bool { return w == &watcher })
	}
}
