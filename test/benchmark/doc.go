// Package benchmark measures the real program against a sandbox that is 50 ms
// away. docs/performance.md has the method and the figures.
package benchmark
