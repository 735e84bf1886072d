package entity

import (
	"context"
	"slices"
	"sync"
)

// Build is a step that makes code.
type Build struct {
	// Digest covers the command, its inputs, and which of its outputs are taken.
	Digest  string
	Command string
	// Run runs the command and returns the code that it made, unless there is an
	// error among the problems. It is nil where builds are withheld.
	Run func(ctx context.Context) (*Code, Problems)
}

// IsUnbuilt reports whether the code is still to be made.
func (c *Code) IsUnbuilt() bool { return c != nil && c.Build != nil && c.Digest == "" }

// RunBuilds runs side by side the builds of those entities that are unbuilt, and
// fills in their Code, which copies of an entity share. The builder bounds how
// many commands run at once.
func RunBuilds(ctx context.Context, entities []*Entity) Problems {
	problems := make([]Problems, len(entities))
	var group sync.WaitGroup
	for i, e := range entities {
		if code := e.Exec.Code; code.IsUnbuilt() {
			group.Go(func() {
				var built *Code
				step := code.Build
				if built, problems[i] = step.Run(ctx); len(problems[i].Errors()) == 0 {
					*code = *built
					code.Build = step
				}
			})
		}
	}
	group.Wait()
	return slices.Concat(problems...).Sorted()
}
