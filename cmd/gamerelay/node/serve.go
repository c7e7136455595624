package node

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"gamerelay/cmd/gamerelay/settings"
)

// requestGrace is how long HTTP requests get to finish at shutdown.
const requestGrace = 3 * time.Second

// Listeners is a node's open ports. With none, the node serves only the commands on its data folder.
type Listeners struct {
	Public  *net.TCPListener
	Metrics *net.TCPListener // nil if turned off
}

// Listen opens the ports. It comes before Open, so that a busy port leaves no data folder behind.
func Listen(s *settings.Settings) (l Listeners, err error) {
	// TCP's keep-alive would add four system calls to each client, and find nothing that pings and deadlines do not.
	if l.Public, err = listen(net.ListenConfig{KeepAlive: -1}, "--listen", s.Listen); err != nil || s.MetricsListen == "" {
		return l, err
	}
	if l.Metrics, err = listen(net.ListenConfig{}, "--metrics-listen", s.MetricsListen); err != nil {
		return l, errors.Join(err, l.Public.Close())
	}
	return l, nil
}

func listen(config net.ListenConfig, flag, address string) (*net.TCPListener, error) {
	listener, err := config.Listen(context.Background(), "tcp", address)
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return nil, fmt.Errorf("cannot listen on %s (%w); choose another address with %s", address, failed.Err, flag)
	}
	if err != nil {
		return nil, err
	}
	return listener.(*net.TCPListener), nil
}

// Serve runs the node until ctx ends or a listener fails. It then stops taking
// work, answers every event it has read, and returns once nothing uses the store.
func (n *Node) Serve(ctx context.Context, listeners Listeners) error {
	if n.cluster == nil {
		return n.serve(ctx, listeners)
	}
	// The log outlasts the rest, whose last writes go through it. If it fails, the rest stops.
	logCtx, stopLog := context.WithCancel(context.WithoutCancel(ctx))
	defer stopLog()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return n.cluster.Run(logCtx) })
	group.Go(func() error {
		defer stopLog()
		return n.serve(ctx, listeners)
	})
	return group.Wait()
}

func (n *Node) serve(ctx context.Context, listeners Listeners) error {
	storeCtx, stopStore := context.WithCancel(context.WithoutCancel(ctx))
	var storing sync.WaitGroup
	storing.Go(func() { n.Store.Run(storeCtx) })
	defer storing.Wait()
	defer stopStore()

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return n.serveHTTP(ctx, n.control, n.inStep(n.controlRoutes())) })
	group.Go(func() error {
		n.Relay.Run(ctx)
		return nil
	})
	if listeners.Public != nil {
		address, _ := listeners.Public.Addr().(*net.TCPAddr)
		n.listening.Store(address)
		n.reconfigure()
		group.Go(func() error {
			return n.serveHTTP(ctx, sparingListener{listeners.Public, n}, withDeadline(n.inStep(n.publicRoutes())))
		})
	}
	if listeners.Metrics != nil {
		group.Go(func() error { return n.serveHTTP(ctx, listeners.Metrics, withDeadline(n.privateRoutes())) })
	}
	return group.Wait()
}

// withDeadline keeps a client that stops sending or reading from holding a request for good.
// Sockets and event streams set their own deadlines.
func withDeadline(next http.Handler) http.Handler {
	const longestRequest = 5 * time.Minute
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		controller, deadline := http.NewResponseController(w), time.Now().Add(longestRequest)
		if r.ContentLength != 0 && controller.SetReadDeadline(deadline) != nil || controller.SetWriteDeadline(deadline) != nil {
			return // the client has gone
		}
		next.ServeHTTP(w, r)
	})
}

// serveHTTP returns once ctx has ended and every handler has returned. Requests
// see the end of ctx, which is what stops event streams.
func (env Environment) serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	var handling sync.RWMutex
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if handling.TryRLock() {
				defer handling.RUnlock()
				handler.ServeHTTP(w, r)
			} else {
				http.Error(w, "the relay is shutting down", http.StatusServiceUnavailable)
			}
		}),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    16 << 10,
		ConnState:         trackWaiting(),
		ErrorLog:          slog.NewLogLogger(env.Log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	var accepting sync.WaitGroup
	defer accepting.Wait()
	accepting.Go(func() { failed <- server.Serve(listener) })
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		err = errors.Join(err, server.Close())
	}
	handling.Lock() // for good: the store is about to close
	return err
}
