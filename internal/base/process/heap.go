package process

import "runtime/debug"

// ballast keeps the collector from running all the time while the heap is small. Its pages are never touched, so it costs no memory.
var ballast []byte //nolint:unused // It only has to exist.

// TuneCollector is for a process that shares a small machine with a cluster, and holds little that lives long.
func TuneCollector() {
	debug.SetGCPercent(50)
	ballast = make([]byte, 64<<20)
}
