package e2e

import (
	"strings"
	"sync"
	"testing"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// stallWriter leaves the store with a long queue, which it does not take until resume is called.
func stallWriter(s *store.Store) (resume func()) {
	stalled, resumed := make(chan struct{}), make(chan struct{})
	s.Submit(&store.Write{Done: func(*store.Write) {
		close(stalled)
		<-resumed
	}})
	<-stalled
	for range (512 << 10) / store.Cost(nil) {
		s.Submit(new(store.Write))
	}
	return sync.OnceFunc(func() { close(resumed) })
}

func TestAPublisherInBulkLetsLaterWritesGoFirst(t *testing.T) {
	r := nodetest.Start(t)
	large := func() *nostr.Event { return signed(alice, kindComment, 0, nostr.Tag{"n", strings.Repeat("x", 20<<10)}) }
	c, second := r.Connect(), large()
	c.Accepts(large())
	resume := stallWriter(r.Store)
	defer resume()

	// The answer to the first message is written when the relay has read both, and is about to wait.
	c.Say(append([]string{"[]"}, publishing(second)...)...)
	c.Hear()
	id, _ := wire.ParseID(second.ID)
	overtook := make(chan bool, 1)
	r.Store.Submit(&store.Write{Update: func(tx *store.Tx) error {
		held, err := tx.Has(id)
		overtook <- !held
		return err
	}})
	resume()

	if !<-overtook {
		t.Error("the bulk event joined a long queue")
	}
	if m := c.Hear(); !m.Accepted {
		t.Errorf("got %s", m.Raw)
	}
}
