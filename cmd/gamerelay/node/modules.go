package node

import (
	"context"
	"net/http"
	"slices"
	"time"

	"gamerelay/index/rulesystems"
	"gamerelay/relay/blobs"
	"gamerelay/relay/relayurl"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// moduleTimeout lets the largest module through at about 450 kbit/s.
const moduleTimeout = 5 * time.Minute

func (n *Node) moduleHeld(digest [32]byte) bool { return n.modules.Has(digest) }

func (n *Node) routeModules(mux *http.ServeMux, otherwise http.Handler) {
	server := n.Relay.LimitRequests(n.withDescriptor(blobs.NewServer(blobs.Options{
		Folder: n.modules, Verifier: n.Verifier, Now: n.Clock.Now, Log: n.Log, Timeout: moduleTimeout,
		URLs: n.ownHTTPURLs, Quota: func() int64 { return int64(n.Settings().ModuleQuota) }, MayUpload: n.mayUploadModule,
		Share: n.shareModule,
	})))
	mux.Handle(blobs.UploadPath, server)
	// With a method, this pattern would conflict with any page's that has none.
	mux.HandleFunc("/{name}", func(w http.ResponseWriter, r *http.Request) {
		if _, isBlob := blobs.ParsePath(r.URL.Path); isBlob {
			server.ServeHTTP(w, r)
		} else {
			otherwise.ServeHTTP(w, r)
		}
	})
}

func (n *Node) ownHTTPURLs() (urls []string) {
	for _, url := range n.ownURLs() {
		urls = append(urls, relayurl.HTTP(url))
	}
	return urls
}

func (n *Node) mayUploadModule(ctx context.Context, key wire.Key, digest blobs.Digest) error {
	if !slices.Contains(n.Settings().Publisher, key) {
		return blobs.Forbidden("this relay takes files only from the keys that its operator lists with --publisher")
	}
	if n.freeDisk() < int64(n.Settings().DiskReserve) {
		return blobs.Forbidden("the relay's disk is nearly full; it takes no files until its operator frees space")
	}
	return n.Store.Read(ctx, func(view *store.View) error {
		named, err := rulesystems.IsNamed(view, digest)
		if err == nil && !named {
			err = blobs.Forbidden("no rule system on this relay names that SHA-256 in its x or spec tag: publish the kind 3417 first")
		}
		return err
	})
}
