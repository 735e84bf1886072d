package environment

import (
	"maps"
	"slices"
)

// Keys lists the keys that an environment may have.
func Keys() []string { return slices.Sorted(maps.Keys(new(parser).environmentKeys(&Environment{}))) }
