package engine

import (
	"context"
	"errors"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// History is the releases that a project keeps.
type History struct {
	Namespace string
	// Releases has the newest first.
	Releases []ReleaseDetails
	// Default is the release that a rollback goes to unless it is told, or zero.
	Default int
}

// ReleaseDetails is a release, with what only its whole record tells.
type ReleaseDetails struct {
	release.Release
	Changes []release.Change
	// LostCode names the functions whose code is neither on the server nor in the history.
	LostCode []string
	// Err says why the record cannot be read, if it cannot.
	Err error
}

// History reads an owner's releases.
func (e *Engine) History(ctx context.Context, owner entity.Owner) (*History, error) {
	return nil, errors.ErrUnsupported
}

// Releases returns the releases that the listing of the plan showed, newest first. Once Apply has
// returned, they are those that it left. It sends no request.
func (p *Plan) Releases() []release.Release { return nil }

// RollbackOptions says how to go back to a release.
type RollbackOptions struct {
	Identity
	Policy
	Explicit Explicit
	Checks   CheckOptions
	Release  ReleaseOptions
	// Number is the release to go back to. Zero chooses the last good one before the present.
	Number int
	// Lookup finds the secrets that the server no longer has.
	Lookup entity.Lookup
	// RefreshSecrets takes every secret that Lookup finds, and keeps the present values of only the others.
	RefreshSecrets bool
}

// NewRollbackRequest returns the request to make the server match an earlier release.
func NewRollbackRequest(options RollbackOptions) *Request { return nil }

// Restores returns the release that a rollback's plan goes back to, and nil for any other plan.
func (p *Plan) Restores() *release.Release { return nil }
