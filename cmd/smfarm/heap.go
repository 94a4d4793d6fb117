package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// limitGarbage collects garbage sooner when the heap is large, unless the user has set GOGC. By
// default a heap grows to twice what is live. A large one is mostly traces, which have few
// pointers and so cost the collector little.
func limitGarbage() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const (
		garbageBytes = 96 << 20
		leastPercent = 25
	)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*garbageBytes/(live[0].Value.Uint64()+1), leastPercent), 100)))

	// The next collection frees this object, and so makes the next adjustment.
	runtime.AddCleanup(new([32]byte), func(struct{}) { limitGarbage() }, struct{}{})
}
