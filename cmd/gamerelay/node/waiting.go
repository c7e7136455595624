package node

import (
	"container/list"
	"net"
	"net/http"
	"sync"
)

// maxWaiting connections may be without a whole request, each holding buffers and headers so far.
const maxWaiting = 1024

// waitingRoom closes the connection that has gone longest without a request when
// there are too many. Refusing the newest instead would let slow clients lock everyone out.
type waitingRoom struct {
	mu     sync.Mutex
	queue  list.List // of net.Conn, oldest first
	places map[net.Conn]*list.Element
}

// track is an http.Server's ConnState.
func (w *waitingRoom) track(conn net.Conn, state http.ConnState) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.leave(conn)
	if state != http.StateNew && state != http.StateIdle {
		return
	}
	if w.places == nil {
		w.places = map[net.Conn]*list.Element{}
	}
	w.places[conn] = w.queue.PushBack(conn)
	if w.queue.Len() > maxWaiting {
		oldest := w.queue.Front().Value.(net.Conn)
		w.leave(oldest)
		_ = oldest.Close() // fails only if it has closed already
	}
}

func (w *waitingRoom) leave(conn net.Conn) {
	if place, waiting := w.places[conn]; waiting {
		w.queue.Remove(place)
		delete(w.places, conn)
	}
}
