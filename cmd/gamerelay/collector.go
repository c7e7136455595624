package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector lets garbage grow to 64 MiB, kept between 15% and half of the live
// heap. A large heap is mostly Badger's buffers, which have no pointers to follow,
// so collecting it sooner costs little. A small one gets up to 16 MiB all the same, or
// checking the tables at start would mostly collect. It calls itself again after each collection.
func paceCollector(struct{}) {
	const garbage, least, most = 64 << 20, 15, 50 // bytes, and percent
	const smallGarbage, smallMost = 16 << 20, 400
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := func(bytes uint64) uint64 { return 100 * bytes / max(live[0].Value.Uint64(), 1) }
	debug.SetGCPercent(int(max(min(percent(garbage), most), min(percent(smallGarbage), smallMost), least)))
	runtime.AddCleanup(new(*byte), paceCollector, struct{}{})
}
