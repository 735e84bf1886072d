package engine

import (
	"fmt"

	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// Outcome is what became of a run as a whole.
type Outcome struct {
	// Release is nil unless the run was recorded.
	Release *release.Release
	// Rollback is nil unless RollbackOnFailure took effect.
	Rollback *Rollback
	// Warnings has what went wrong with the history and did not fail the run.
	Warnings []string
}

// Rollback is a failed run's attempt to restore what was live before it.
type Rollback struct {
	// Results has the changes that were to undo the run's.
	Results []plan.Result
	// Err is nil if everything is as it was before the run.
	Err error
	// Unrestored lists the entities that may not be. All others are.
	Unrestored []Unrestored
	// LastGood is the number of the release to go back to by hand, or zero if there is none.
	LastGood int
}

// Unrestored is an entity that a rollback did not bring back.
type Unrestored struct {
	// Entity names it, as in "function shop/cart".
	Entity string
	State  LiveState
}

// LiveState says what the server has of an entity that was not restored. Its values appear in JSON output.
type LiveState string

// These are the states.
const (
	// StateNew means that the server has the version that the failed run wrote.
	StateNew LiveState = "new"
	// StateMissing means that the server lacks the entity.
	StateMissing LiveState = "missing"
	// StatePartial means that a change to the entity was begun and not finished.
	StatePartial LiveState = "partial"
	// StateUnknown means that the server could not be read, and that the last write got no answer.
	StateUnknown LiveState = "unknown"
)

// Outcome returns what became of the run, once Apply has returned.
func (p *Plan) Outcome() Outcome { return p.outcome }

func (p *Plan) warnf(format string, args ...any) {
	p.outcome.Warnings = append(p.outcome.Warnings, p.redactor().Redact(fmt.Sprintf(format, args...)))
}

// VerifyError says that ApplyOptions.Verify failed, so nothing was pruned.
type VerifyError struct{ Err error }

func (e *VerifyError) Error() string { return e.Err.Error() }
func (e *VerifyError) Unwrap() error { return e.Err }
