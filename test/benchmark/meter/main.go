// Command meter runs a program and prints its wall time in nanoseconds and its
// peak memory in bytes. The program's own output goes to stderr.
//
// Linux starts a child's ru_maxrss at its parent's high-water mark, so the
// parent has to be a small process like this one, and not the benchmark.
package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"
)

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: meter PROGRAM [ARG...]")
		os.Exit(2)
	}
	cmd := exec.CommandContext(context.Background(), os.Args[1], os.Args[2:]...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Fprintln(os.Stdout, time.Since(start).Nanoseconds(), peakMemory(cmd.ProcessState))
}
