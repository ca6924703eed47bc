package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// spareSmallHeap has the collector wait for about 10 MiB of garbage. The live heap is
// usually so small that it would otherwise run every twenty payments, for a quarter
// of their CPU. A fixed GOGC would also multiply a large heap.
func spareSmallHeap() {
	if os.Getenv("GOGC") == "" {
		retuneCollector(0)
	}
}

func retuneCollector(was int) {
	const garbage, usual, most = 10 << 20, 100, 300
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := int(min(max(100*garbage/(live[0].Value.Uint64()+1), usual), most))
	if percent != was {
		debug.SetGCPercent(percent)
	}
	// Nothing refers to this object, so the next collection calls again.
	runtime.AddCleanup(new(*int), retuneCollector, percent)
}
