package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector lets garbage grow to 64 MiB, kept between 15% and half of the live
// heap. A large heap is mostly Badger's buffers, which have no pointers to follow,
// so collecting it sooner costs little. It calls itself again after each collection.
func paceCollector(struct{}) {
	const garbage, least, most = 64 << 20, 15, 50 // bytes, and percent
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*garbage/max(live[0].Value.Uint64(), 1), least), most)))
	runtime.AddCleanup(new(*byte), paceCollector, struct{}{})
}
