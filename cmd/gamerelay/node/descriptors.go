package node

import (
	"net"
	"net/http"
	"sync/atomic"

	"gamerelay/relay/store/kv"
)

const noDescriptor = "rate-limited: the relay has too many files open"

func (n *Node) borrowDescriptor(forWhat string) bool {
	lent := n.DB.Descriptors.Borrow()
	if !lent {
		n.Metrics.CountRefusal(forWhat, noDescriptor)
		n.fileLimitWarning.Do(func() {
			n.Log.Warn("turning clients away to keep file descriptors for the store; raise the hard limit on open files (ulimit -Hn)")
		})
	}
	return lent
}

// withDescriptor is for a handler that holds a file open.
func (n *Node) withDescriptor(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !n.borrowDescriptor("request") {
			http.Error(w, noDescriptor, http.StatusServiceUnavailable)
			return
		}
		defer n.DB.Descriptors.Return()
		next.ServeHTTP(w, r)
	})
}

// sparingListener hangs up on a client whose socket the store cannot spare.
type sparingListener struct {
	*net.TCPListener
	node *Node
}

func (l sparingListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.AcceptTCP()
		if err != nil {
			return nil, err
		}
		if l.node.borrowDescriptor("connection") {
			return &countedConn{TCPConn: conn, lender: &l.node.DB.Descriptors}, nil
		}
		_ = conn.Close() // an answer would keep it open
	}
}

type countedConn struct {
	*net.TCPConn
	lender   *kv.Descriptors
	returned atomic.Bool
}

func (c *countedConn) Close() error {
	err := c.TCPConn.Close()
	if !c.returned.Swap(true) {
		c.lender.Return()
	}
	return err
}
