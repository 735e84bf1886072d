//go:build !unix

package main

import "os"

// peakMemory is 0 where the system does not report it for a process that has ended.
func peakMemory(*os.ProcessState) uint64 { return 0 }
