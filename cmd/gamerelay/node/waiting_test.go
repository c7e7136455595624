package node

import (
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

type closableConn struct {
	net.Conn
	closed bool
}

func (c *closableConn) Close() error {
	c.closed = true
	return nil
}

func TestAFullWaitingRoom(t *testing.T) {
	const answeredAfter = firstRequestGrace / 2
	for _, c := range []struct {
		name         string
		state        http.ConnState
		oneAsks      bool
		wantWait     time.Duration
		oldestCloses bool
	}{
		{"holds a newcomer back until a request comes", http.StateNew, true, answeredAfter, false},
		{"closes a silent client after its grace", http.StateNew, false, firstRequestGrace, true},
		{"closes a connection between requests at once", http.StateIdle, false, 0, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				track, conns, began := trackWaiting(), make([]closableConn, maxWaiting), time.Now()
				for i := range conns {
					track(&conns[i], c.state)
				}
				if c.oneAsks {
					time.AfterFunc(answeredAfter, func() { track(&conns[7], http.StateActive) })
				}
				track(new(closableConn), c.state)
				if waited := time.Since(began); waited != c.wantWait {
					t.Errorf("waited %v, want %v", waited, c.wantWait)
				}
				for i := range conns {
					if conns[i].closed != (i == 0 && c.oldestCloses) {
						t.Errorf("connection %d: closed is %v", i, conns[i].closed)
					}
				}
			})
		})
	}
}

func TestAFloodOfSilentConnectionsHoldsBackAcceptingOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room := newWaitingRoom(firstRequestGrace)
		for flood := range 2 {
			began := time.Now()
			for range 10 * maxWaiting {
				room.enter(new(closableConn))
			}
			if waited := time.Since(began); waited != firstRequestGrace {
				t.Errorf("flood %d waited %v", flood, waited)
			}
			for conn := range room.places {
				room.leave(conn)
			}
			time.Sleep(floodGap) // on the bubble's clock
		}
	})
}
