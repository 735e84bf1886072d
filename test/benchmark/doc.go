// Package benchmark measures the real program: against a sandbox that is 50 ms
// away, and from a save to live in wskctl dev.
// docs/performance.md has the method and the figures.
package benchmark
