package node

import (
	"container/list"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	// maxWaiting connections may be without a first request, and as many between
	// requests. Each holds buffers and its headers so far.
	maxWaiting = 1024
	// firstRequestGrace lets the relay, or a proxy before it, catch up with a burst of clients.
	firstRequestGrace = 250 * time.Millisecond
	// floodClosings, none a floodGap after the last, mean a flood of silent connections.
	// Those get no grace, or everyone else would queue behind them.
	floodClosings, floodGap = maxWaiting / 2, time.Second
)

// trackWaiting returns an http.Server's ConnState. The server calls it for a
// new connection before it accepts the next, so a full room holds back accepting.
func trackWaiting() func(net.Conn, http.ConnState) {
	fresh, idle := newWaitingRoom(firstRequestGrace), newWaitingRoom(0)
	return func(conn net.Conn, state http.ConnState) {
		fresh.leave(conn)
		idle.leave(conn)
		switch state {
		case http.StateNew:
			fresh.enter(conn)
		case http.StateIdle:
			idle.enter(conn)
		default:
		}
	}
}

// waitingRoom closes the connection that has gone longest without a request when there are too
// many, once that has had its grace. Refusing the newest instead would let slow clients lock everyone out.
type waitingRoom struct {
	grace   time.Duration
	vacated chan struct{}

	mu          sync.Mutex
	queue       list.List // of waiter, oldest first
	places      map[net.Conn]*list.Element
	closings    int // in a row
	lastClosing time.Time
}

type waiter struct {
	conn      net.Conn
	safeUntil time.Time
}

func newWaitingRoom(grace time.Duration) *waitingRoom {
	return &waitingRoom{grace: grace, vacated: make(chan struct{}, 1), places: map[net.Conn]*list.Element{}}
}

func (w *waitingRoom) enter(conn net.Conn) {
	for wait := w.tryEnter(conn); wait > 0; wait = w.tryEnter(conn) {
		select {
		case <-w.vacated:
		case <-time.After(wait):
		}
	}
}

// tryEnter gives the connection a place, or else returns how long the oldest may keep its own.
func (w *waitingRoom) tryEnter(conn net.Conn) (wait time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.queue.Len() == maxWaiting {
		oldest := w.queue.Front().Value.(waiter)
		if time.Since(w.lastClosing) >= floodGap {
			w.closings = 0
		}
		if wait = time.Until(oldest.safeUntil); wait > 0 && w.closings < floodClosings {
			return wait
		}
		w.closings, w.lastClosing = w.closings+1, time.Now()
		w.remove(oldest.conn)
		_ = oldest.conn.Close() // fails only if it has closed already
	}
	w.places[conn] = w.queue.PushBack(waiter{conn, time.Now().Add(w.grace)})
	return 0
}

func (w *waitingRoom) leave(conn net.Conn) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.remove(conn)
}

func (w *waitingRoom) remove(conn net.Conn) {
	place, waiting := w.places[conn]
	if !waiting {
		return
	}
	w.queue.Remove(place)
	delete(w.places, conn)
	select {
	case w.vacated <- struct{}{}:
	default:
	}
}
