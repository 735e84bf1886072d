package wskctl

import (
	"context"
	"fmt"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// RollbackOptions says how to go back to an earlier release.
type RollbackOptions struct {
	// Name is the project's name. It must be set.
	Name string
	// Number is the release to go back to. Zero chooses the last good one before the present.
	Number int
	// Author and Message describe the new release. Its commit is that of the release that it restores.
	Author, Message string
	// Env and EnvFile have the secrets that the server no longer has, as in LoadOptions. The default file is that of the
	// client's Environment, if any. The release says which variables to look up, so pass only those that are the project's.
	Env     []string
	EnvFile string
	// Adopt, FailOnDrift, ForceFeeds and NoChecks mean the same as in PlanOptions.
	Adopt       bool
	FailOnDrift bool
	ForceFeeds  bool
	NoChecks    bool

	// prefix keeps an environment of previews, which have no history, from rolling back the main deployment.
	prefix string
}

// PlanRollback plans to make the server match an earlier release, and writes nothing. It
// needs no sources. What was added since that release is deleted, and what was pruned
// returns. Secrets keep their present values. Applying the plan records a new release.
func (c *Client) PlanRollback(ctx context.Context, options RollbackOptions) (*Plan, error) {
	if options.Number < 0 {
		return nil, newError(diag.Advise(fmt.Errorf("%d is not the number of a release", options.Number), "take one from Client.History"))
	}
	return c.plan(ctx, options.prefix, engine.NewRollbackRequest(engine.RollbackOptions{
		Identity: engine.Identity{Name: options.Name, Prefix: options.prefix},
		Policy:   engine.Policy{Adopt: options.Adopt, FailOnDrift: options.FailOnDrift, ForceFeeds: options.ForceFeeds},
		Explicit: engine.Explicit{Host: true, Key: true},
		Checks:   engine.CheckOptions{Disabled: options.NoChecks},
		Release:  engine.ReleaseOptions{Info: release.Info{Author: options.Author, Message: options.Message}},
		Number:   options.Number,
		Lookup:   c.newLookup(options.Env, options.EnvFile),
	}))
}

// Rollback is a failed run's attempt to restore what was live before it.
type Rollback struct {
	// Changes has the changes that were to undo the run's.
	Changes []ChangeResult
	// Err is nil if everything is as it was before the run.
	Err error
	// Unrestored lists the entities that may not be. All others are.
	Unrestored []Unrestored
	// LastGood is the release that Client.PlanRollback can go back to instead, or zero.
	LastGood int
}

// Unrestored is an entity that a rollback did not bring back.
type Unrestored struct {
	// Entity names it, as in "function shop/cart".
	Entity string
	// State is "new" if the server has the failed run's version, "missing" if it has none,
	// "partial" if a change was begun and not finished, and "unknown" if it does not answer.
	State string
}

// newRollback returns nil for nil.
func newRollback(rollback *engine.Rollback) *Rollback {
	if rollback == nil {
		return nil
	}
	converted := &Rollback{LastGood: rollback.LastGood}
	if rollback.Err != nil {
		converted.Err = newError(rollback.Err)
	}
	for _, result := range rollback.Results {
		converted.Changes = append(converted.Changes, newChangeResult(result))
	}
	for _, left := range rollback.Unrestored {
		converted.Unrestored = append(converted.Unrestored, Unrestored{Entity: left.Entity, State: string(left.State)})
	}
	return converted
}
