package convert

import "strings"

// faults maps each field with a known problem to true, and the other fields
// that hold one to false.
type faults map[string]bool

func newFaults(fields []string) faults {
	f := faults{}
	for _, field := range fields {
		f[field] = true
		for outer := parent(field); outer != "" && !f[outer]; outer = parent(outer) {
			f[outer] = false
		}
	}
	return f
}

// touch reports whether a field has a known problem, holds one, or lies in one.
func (f faults) touch(field string) bool {
	if _, ok := f[field]; ok {
		return true
	}
	for outer := parent(field); outer != ""; outer = parent(outer) {
		if f[outer] {
			return true
		}
	}
	return false
}

func parent(field string) string { return field[:max(strings.LastIndexAny(field, ".["), 0)] }
