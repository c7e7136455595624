package relay

import (
	"net/http"
	"net/netip"
	"strconv"
	"strings"

	"gamerelay/relay/limit"
	"gamerelay/relay/socket"
)

// Handles reports whether the request is for the relay itself, and not for a page at the same URL.
func Handles(request *http.Request) bool {
	return wantsSocket(request) || wantsInfo(request) || request.Method == http.MethodOptions
}

func wantsSocket(request *http.Request) bool {
	return strings.EqualFold(request.Header.Get("Upgrade"), "websocket")
}

// ServeHTTP opens a WebSocket, or else answers with the NIP-11 document.
func (r *Relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	settings := r.settings.Load()
	if !wantsSocket(request) {
		serveInfo(w, request, settings)
		return
	}
	address := r.ClientAddress(request)
	if r.refuseBlocked(w, address) {
		return
	}
	if !r.addresses.Connect(address, settings.Limits.ConnectionsPerAddress, settings.Limits.Connections) {
		const reason = "rate-limited: too many connections"
		r.Metrics.CountRefusal("connection", reason)
		http.Error(w, reason, http.StatusTooManyRequests)
		return
	}
	conn, err := socket.Upgrade(w, request, r.pool)
	if err != nil {
		r.addresses.Disconnect(address)
		r.Metrics.CountRefusal("connection", "invalid: handshake")
		return
	}
	r.start(newConnection(r, conn, address))
}

// start gives the connection a goroutine of its own, so that net/http's, with its buffers, can end.
func (r *Relay) start(c *connection) {
	if !r.enrol(c) {
		r.addresses.Disconnect(c.address)
		c.socket.Kill()
		return
	}
	r.Metrics.Connections.Inc()
	c.sendChallenge()
	c.flush()
	go c.serve()
}

func (r *Relay) enrol(c *connection) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.stopping {
		r.connections[c] = struct{}{}
		r.serving.Add(1)
	}
	return !r.stopping
}

// finish closes the socket of a connection that has wound up, and forgets it.
func (r *Relay) finish(c *connection) {
	defer r.serving.Done()
	r.Metrics.Disconnects.WithLabelValues(c.socket.Finish().Name).Inc()
	r.Metrics.Connections.Dec()
	r.addresses.Disconnect(c.address)
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.connections, c)
}

// ClientAddress returns the address that the request comes from, behind any trusted proxies.
func (r *Relay) ClientAddress(request *http.Request) netip.Addr {
	return limit.ClientAddress(request, r.settings.Load().TrustedProxies)
}

func (r *Relay) refuseBlocked(w http.ResponseWriter, address netip.Addr) bool {
	blocked := r.settings.Load().IsBlocked(address)
	if blocked {
		const reason = "blocked: the operator has blocked your address"
		r.Metrics.CountRefusal("address", reason)
		http.Error(w, reason, http.StatusForbidden)
	}
	return blocked
}

// LimitRequests answers in next's place when the address is blocked, or over its budget of HTTP requests.
func (r *Relay) LimitRequests(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		address := r.ClientAddress(request)
		if r.refuseBlocked(w, address) {
			return
		}
		settings := r.settings.Load()
		wait := r.addresses.TrySpend(address, limit.Requests, &settings.Rates, r.Clock.Now()).Wait
		// A request in progress counts as a connection, since it holds as much.
		if wait == 0 && r.addresses.Connect(address, settings.Limits.ConnectionsPerAddress, settings.Limits.Connections) {
			defer r.addresses.Disconnect(address)
			next.ServeHTTP(w, request)
			return
		}
		r.Metrics.CountRefusal("request", "rate-limited: ")
		w.Header().Set("Retry-After", strconv.Itoa(1+int(wait.Seconds())))
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Content-Type", "application/problem+json")
		w.WriteHeader(http.StatusTooManyRequests)
		// A client that has gone needs no answer.
		_, _ = w.Write([]byte(`{"title":"Too Many Requests","status":429,"detail":"too many requests from your address; slow down"}`))
	})
}
