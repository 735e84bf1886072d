package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/apply"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/history"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// errCannotUndo says why RollbackOnFailure refuses a plan.
var errCannotUndo = errors.New("nothing was written, because a failure could not be rolled back")

// backup is what a plan's changes replace. It has the secret values too, and so is never stored.
type backup struct {
	engine *Engine
	plan   *Plan
	// entities has each entity that is written or deleted, as it was.
	entities map[entity.Name]*entity.Entity
}

// backUp reads all that it would take to undo the plan, and puts the code into the spool.
func (e *Engine) backUp(ctx context.Context, p *Plan, c *capturer, spool *history.Spool) (*backup, error) {
	var lives []*entity.Live
	for _, change := range p.Changes {
		if change.Live != nil && change.Action != plan.Orphan {
			lives = append(lives, change.Live)
		}
	}
	if err := c.read(ctx, lives); err != nil {
		return nil, fmt.Errorf("reading what is live: %w", err)
	}
	b := &backup{engine: e, plan: p, entities: map[entity.Name]*entity.Entity{}}
	var problems []error
	var withCode []*entity.Entity
	for _, live := range lives {
		result := c.results[live.Name]
		if problem := cmp.Or(result.Problem, result.FeedProblem); problem != nil {
			problems = append(problems, fmt.Errorf("%s: %w", live, problem))
		}
		if result.Entity == nil {
			continue
		}
		b.entities[live.Name] = result.Entity
		if code := result.Entity.Exec.Code; code != nil {
			code.Write = func(_ context.Context, w io.Writer) error { return spool.Copy(w, code.Digest) }
			if !c.changes[live.Name].Function.KeepExec {
				withCode = append(withCode, result.Entity)
			}
		}
	}
	err := errors.Join(problems...)
	if err == nil {
		err = p.fetchCode(ctx, spool, withCode)
	}
	if len(problems) > 0 || errors.Is(err, history.ErrNoCode) {
		return nil, diag.Wrap(fmt.Errorf("%w: %w", errCannotUndo, err), diag.History,
			diag.Alternative{Text: "deploy this change without a rollback on failure"})
	}
	return b, err
}

// restore undoes the plan's changes, which had these results.
func (b *backup) restore(ctx context.Context, results []plan.Result, options ApplyOptions) *Rollback {
	rollback := &Rollback{}
	touched, err := b.findTouched(ctx, results)
	if err == nil {
		rollback.Results, err = b.writeBack(ctx, touched, options)
	}
	for _, result := range touched {
		if live := result.Change.Live; err == nil && b.changedOwner(result.Change) {
			err = b.engine.applier.RestoreMark(ctx, b.plan.Owner, live)
		}
	}
	if err != nil {
		rollback.Err = apply.RedactError(b.plan.redactor(), err)
		rollback.Unrestored = b.findUnrestored(ctx, touched, rollback.Results)
	}
	return rollback
}

// findTouched returns the results of the changes that may have reached the server.
func (b *backup) findTouched(ctx context.Context, results []plan.Result) ([]plan.Result, error) {
	// Writing back what is ours and intact is no change at all, so only for the others must we know.
	isInDoubt := func(result plan.Result) bool {
		live := result.Change.Live
		return result.Status != plan.Done && live != nil && (b.changedOwner(result.Change) || result.Change.Drift != "" || live.Mark.Pending)
	}
	if !slices.ContainsFunc(results, isInDoubt) {
		return results, nil
	}
	now, err := b.engine.listAgain(ctx, b.plan, b.plan.state.ListedAPIs)
	if err != nil {
		return results, err
	}
	return slices.DeleteFunc(slices.Clone(results), func(result plan.Result) bool {
		live := now.Entities[result.Change.Subject().Name]
		return isInDoubt(result) && live != nil && entity.Encode(live.Mark) == entity.Encode(result.Change.Live.Mark)
	}), nil
}

// changedOwner reports whether a change gives an entity the project's mark that had another or none, or takes that mark off.
func (b *backup) changedOwner(change *plan.Change) bool {
	live := change.Live
	return live != nil && (change.Action == plan.Orphan || live.Mark == nil || !b.plan.Owner.Owns(live.Mark.Owner))
}

// writeBack deploys the entities as they were, and deletes those that are new.
func (b *backup) writeBack(ctx context.Context, touched []plan.Result, options ApplyOptions) ([]plan.Result, error) {
	failed := &b.plan.request
	r := newRequest(failed.Owner(), DeployOptions{Policy: Policy{ForceFeeds: failed.options.ForceFeeds}}, failed.lookup)
	r.undoes = true
	r.plan.UID = failed.plan.UID
	r.plan.Deletion = plan.DeleteAndReplace
	r.plan.IgnoreOrphan = true
	r.plan.Ownership = failed.plan.Ownership
	r.plan.Ownership.Adopt = false
	r.plan.Ownership.AdoptFrom = ""
	for _, result := range touched {
		change := result.Change
		if was := b.entities[change.Subject().Name]; was != nil {
			r.plan.Desired = append(r.plan.Desired, was)
		}
		// The new version of an entity has the parameters that unregister its feed.
		if change.Desired != nil && b.entities[change.Desired.Name] == nil {
			created := *change.Desired
			created.Orphan = false
			created.Adopt = false
			r.plan.Retired = append(r.plan.Retired, &created)
		}
	}
	p, err := b.engine.Plan(ctx, r)
	if err != nil {
		return nil, err
	}
	if diags := p.Diagnostics.Errors(); len(diags) > 0 {
		return nil, errors.New(diags[0].Summary)
	}
	for _, change := range p.Changes {
		if was := b.plan.state.Entities[change.Subject().Name]; was != nil && was.Mark != nil {
			change.Mark.Commit = was.Mark.Commit
		}
	}
	results, _ := b.engine.carryOut(ctx, p, ApplyOptions{OnStart: options.OnStart, Grace: options.Grace}) // There are no checks to fail.
	return results, firstFailure(results)
}

// firstFailure returns the error of a change that failed or, failing that, of one that was skipped.
func firstFailure(results []plan.Result) error {
	for _, status := range []plan.Status{plan.Failed, plan.Skipped} {
		for _, result := range results {
			if result.Status == status {
				return fmt.Errorf("%s: %w", result.Change.Subject(), result.Err)
			}
		}
	}
	return nil
}

// findUnrestored says what the server has of each entity that is not as it was.
func (b *backup) findUnrestored(ctx context.Context, touched, undoing []plan.Result) []Unrestored {
	undone := map[entity.Name]plan.Status{}
	for _, result := range undoing {
		undone[result.Change.Subject().Name] = result.Status
	}
	now, err := b.engine.listAgain(ctx, b.plan, b.plan.state.ListedAPIs)
	var unrestored []Unrestored
	for _, result := range touched {
		change := result.Change
		status, wasPlanned := undone[change.Subject().Name]
		isUndone := undoing != nil && (status == plan.Done || !wasPlanned)
		var state LiveState
		switch {
		case isUndone && !b.changedOwner(change):
		case err == nil:
			state = compareLive(change, now.Entities[change.Subject().Name], isUndone)
		default:
			state = inferLive(result, wasPlanned)
		}
		if state != "" {
			unrestored = append(unrestored, Unrestored{Entity: change.Subject().String(), State: state})
		}
	}
	return unrestored
}

// compareLive tells which side of a change a live entity is on. It returns "" if that is as it was before.
func compareLive(change *plan.Change, now *entity.Live, isUndone bool) LiveState {
	was := change.Live
	switch {
	case now == nil && was == nil:
		return ""
	case now == nil:
		return StateMissing
	case was != nil && (now.Mark == nil && was.Mark == nil || sameVersion(now.Mark, was.Mark)):
		return ""
	case !isUndone && change.Desired != nil && sameVersion(now.Mark, &change.Mark):
		return StateNew
	default:
		return StatePartial
	}
}

func sameVersion(a, b *entity.Mark) bool {
	return a != nil && b != nil && a.SameSpec(*b) && a.Owner == b.Owner && a.Pending == b.Pending
}

// inferLive is compareLive for a server that cannot be read.
func inferLive(result plan.Result, undoWasBegun bool) LiveState {
	change := result.Change
	switch {
	case undoWasBegun, result.Status == plan.Failed, result.Status == plan.Skipped && change.Action == plan.Replace:
		return StateUnknown
	case result.Status != plan.Done:
		return ""
	case change.Action == plan.Delete:
		return StateMissing
	default:
		return StateNew
	}
}
