package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// paceCollector puts the first garbage collection off until the heap is 12 MB,
// which is all that most runs allocate. From then on it collects a little sooner
// than Go would, to keep a large project's peak down. GOGC overrides both.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(300)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, 75)
}
