// Package benchmark measures the real programs: beside their peers, at scale,
// and from a save to live in wskctl dev. Each benchmark repeats its own runs and
// prints Markdown tables. It fails if a program does not do its work, and never
// on time or memory. docs/performance.md has the method and the figures.
package benchmark
