package node

import (
	"context"
	"io/fs"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/index/games"
	"gamerelay/policies"
	"gamerelay/protocol/nipgm"
	"gamerelay/relay/store/kv"
	"gamerelay/relay/wire"
)

// diskGauge reads the free space often enough that no flood can cross the reserve unseen.
type diskGauge struct {
	mu   sync.Mutex
	read time.Time
	free int64
	low  bool
}

// freeDisk returns the bytes left for the data folder, and logs when that crosses the reserve.
func (n *Node) freeDisk() int64 {
	const freshFor = 20 * time.Millisecond
	g, s := &n.disk, n.Settings()
	g.mu.Lock()
	defer g.mu.Unlock()
	if time.Since(g.read) < freshFor {
		return g.free
	}
	g.read, g.free = time.Now(), kv.FreeSpace(s.Data)
	switch low := g.free < int64(s.DiskReserve); {
	case low && !g.low:
		n.Log.Warn("free disk is below --disk-reserve; refusing all but running games", "free_bytes", g.free, "reserve", s.DiskReserve)
	case !low && g.low:
		n.Log.Info("free disk is above --disk-reserve again", "free_bytes", g.free)
	}
	g.low = g.free < int64(s.DiskReserve)
	return g.free
}

// inRunningGame is policies.InPlay for NIP-GM games that have not ended, and for any Sashité session.
func (n *Node) inRunningGame(ctx context.Context, event *nostr.Event) bool {
	root, isNIPGM := nipgm.Root(event)
	if inPlay := policies.InPlay(n.find)(ctx, event); !inPlay || !isNIPGM || event.Kind == nipgm.KindHead {
		return inPlay // a game's last head follows its end
	}
	id, _ := wire.ParseID(root)
	snapshot := n.Store.Snapshot()
	defer snapshot.Release()
	running, err := games.Running(snapshot, id)
	return running || err != nil // a failing read is the store's to report
}

// dataBytes returns the disk that the data folder takes. Badger's files are sparse, so it counts blocks.
func (n *Node) dataBytes() (total int64) {
	// Files come and go meanwhile, and one that has gone takes nothing.
	_ = filepath.WalkDir(n.Settings().Data+"/", func(path string, _ fs.DirEntry, _ error) error {
		var stat syscall.Stat_t
		if syscall.Lstat(path, &stat) == nil {
			total += stat.Blocks * 512
		}
		return nil
	})
	return total
}
