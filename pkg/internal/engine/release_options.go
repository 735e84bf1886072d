package engine

import (
	"context"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/release"
)

// DefaultLockTimeout is how long the front ends let a run wait for another.
const DefaultLockTimeout = 5 * time.Minute

// MaxHistory is the most releases that a project can keep.
const MaxHistory = 100

// ReleaseOptions says how a run is recorded. With the zero value, a project that has no
// history gets none, and one that has a history keeps as many releases as it did.
type ReleaseOptions struct {
	release.Info
	// Complete, if it is set, fills in the parts of Info that are slow to find out. It is not called for a plan without changes.
	Complete func(context.Context, *release.Info)
	// History is how many releases to keep.
	History int
	// Unrecorded makes no release, whatever History says. If the project has
	// a history, the run still takes the lock and saves the code that it replaces.
	Unrecorded bool
	// RecordLive first makes what is live a release of its own, if unrecorded runs have changed it since the
	// last one. It is for a caller that rolls back unasked, and must not go further back than it has to.
	RecordLive bool
	// RollbackOnFailure restores what was live before, if a write, a check or Verify fails.
	RollbackOnFailure bool
}

// completeInfo returns the release's author, commit and message, including what Complete has to look up.
func (o ReleaseOptions) completeInfo(ctx context.Context) release.Info {
	if o.Complete != nil {
		o.Complete(ctx, &o.Info)
	}
	return o.Shortened()
}
