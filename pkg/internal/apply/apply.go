// Package apply carries out plans on a server. Only the engine imports it, and
// the engine decides whether a plan is fit to apply. It prints nothing.
package apply

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/graph"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/redact"
)

// Options tunes Apply.
type Options struct {
	// OnStart is called as work on an entity starts, with words such as "the update of function a".
	// The function that it returns is called when that work ends. Both may be called concurrently.
	OnStart func(work string) (end func())
	// OnResult is called as each change ends, never for two at once.
	OnResult func(plan.Result)
	// OnChecks is called once the checks have ended, before any delete. It is not called if there are none.
	OnChecks func([]plan.CheckResult)
	// Grace is how long the changes under way may go on after the context ends.
	Grace time.Duration
}

// Work is a plan, with all that it takes to carry it out.
type Work struct {
	Options
	Plan    *plan.Plan
	Request plan.Request
	Catalog entity.Catalog
	// Checked has the functions whose checks are to run.
	Checked []*entity.Entity
	// Verify is called with the results so far once every write and every check has succeeded.
	// Nothing is pruned unless it returns true.
	Verify func([]plan.Result) bool
	// Observed is when the server was read for the plan.
	Observed time.Time
	Redactor redact.Redactor
	// Lookup finds the secrets that a feed needs to unregister a trigger. It may be nil.
	Lookup entity.Lookup
	// ForceFeeds deletes or changes a trigger even if its feed refuses to unregister it.
	ForceFeeds bool
	// Replan plans one entity again, after a create found its name taken. It returns nil if no change is needed.
	Replan func(context.Context, *entity.Entity) (*plan.Change, error)
}

// Applier writes to one namespace of one server. It is safe for concurrent use.
type Applier struct {
	client *openwhisk.Client
	// former has the namespace's earlier keys, by fingerprint.
	former map[string]entity.Key
	// documents serializes the writes to one document on the server. A trigger and
	// its rules share one, and all but one of any parallel writes to it would fail.
	documents *Locks
}

// New returns an applier that works through the client.
func New(client *openwhisk.Client) Applier {
	return Applier{client: client, former: map[string]entity.Key{}, documents: &Locks{}}
}

// WithClient returns the applier under new credentials. It keeps the old key,
// which alone can reach the feeds that it registered.
func (a Applier) WithClient(client *openwhisk.Client) Applier {
	former := maps.Clone(a.former)
	former[a.client.Key().Fingerprint()] = a.client.Key()
	delete(former, client.Key().Fingerprint())
	return Applier{client, former, a.documents}
}

// These are the reasons that all deletes are skipped.
var (
	errWriteFailed = errors.New("nothing is pruned until every write has succeeded")
	errCheckFailed = errors.New("nothing is pruned until every check has passed")
	errNotVerified = errors.New("nothing is pruned until the deploy has been verified")
)

// errKept ends a change that leaves its entity in place, with a warning.
var errKept = errors.New("kept")

// Apply makes a plan's writes, runs the checks, and then makes the deletes. It returns a result for
// each change, in the plan's order, and for each check. Whatever is left undone, the next plan takes up.
func (a Applier) Apply(ctx context.Context, work Work) ([]plan.Result, []plan.CheckResult) {
	p := work.Plan
	b := &batch{Applier: a, Work: work, jobs: map[entity.Name]*job{}}
	for _, change := range p.Changes {
		j := &job{batch: b, result: plan.Result{Change: change}}
		j.setChange(change)
		b.jobs[change.Subject().Name] = j
	}
	graceCtx, stop := WithGrace(ctx, work.Grace)
	defer stop()

	// Some steps wait for a lock or the throttle, so more run than may send.
	width := 4 * a.client.Parallel()
	outcomes := p.Steps.Walk(ctx, width, func(step plan.Step) error {
		if step.Phase == plan.Remove {
			return nil
		}
		return b.perform(graceCtx, step)
	})
	b.reportSkipped(outcomes)
	checks := b.runChecks(ctx, outcomes)
	// Deletes go last. Replaying the first walk's failures skips those that they block.
	notPruned := whyNotPrune(outcomes, checks)
	if notPruned == nil && !work.Verify(b.results()) {
		notPruned = errNotVerified
	}
	b.reportSkipped(p.Steps.Walk(ctx, width, func(step plan.Step) error {
		if outcome, failed := outcomes[step]; failed || step.Phase != plan.Remove {
			return outcome.Err
		}
		if notPruned != nil {
			b.jobs[step.Name].finish(plan.Skipped, notPruned)
			return nil //nolint:nilerr // The reason is in the job's result, and a skipped delete is no failure.
		}
		return b.perform(graceCtx, step)
	}))
	return b.results(), checks
}

func (b *batch) results() []plan.Result {
	results := make([]plan.Result, len(b.Plan.Changes))
	for i, change := range b.Plan.Changes {
		results[i] = b.jobs[change.Subject().Name].result
	}
	return results
}

// whyNotPrune returns nil if every write succeeded and every check passed. Otherwise, what
// seems unused may be the only working version of an entity that was to be replaced.
func whyNotPrune(outcomes map[plan.Step]graph.Outcome[plan.Step], checks []plan.CheckResult) error {
	switch {
	case slices.ContainsFunc(slices.Collect(maps.Keys(outcomes)), func(step plan.Step) bool { return step.Phase == plan.Write }):
		return errWriteFailed
	case slices.ContainsFunc(checks, func(check plan.CheckResult) bool { return check.Status != plan.CheckPassed }):
		return errCheckFailed
	default:
		return nil
	}
}

// WithGrace returns a context that ends a while after ctx does.
func WithGrace(ctx context.Context, grace time.Duration) (context.Context, func()) {
	work, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		time.AfterFunc(grace, func() { cancel(context.Cause(ctx)) })
	})
	return work, func() {
		stop()
		cancel(nil)
	}
}

// batch is one call of Apply.
type batch struct {
	Applier
	Work
	jobs map[entity.Name]*job
	mu   sync.Mutex
}

// job is one change under way. Its steps never run at the same time.
type job struct {
	*batch
	change *plan.Change
	// staleFeeds are those of the change that are not unregistered yet.
	staleFeeds []entity.FeedMark
	// lastWrite is the time of the last write to the trigger that we know of.
	lastWrite time.Time
	// concurrent says that another run has worked on the trigger's feeds alongside us.
	concurrent bool
	result     plan.Result
}

func (j *job) setChange(change *plan.Change) {
	j.change = change
	j.staleFeeds = change.Trigger.StaleFeeds
	if change.Live != nil {
		j.lastWrite = change.Live.Updated
	}
}

func (j *job) warnf(format string, args ...any) {
	// A warning is plain text, so it leaves out the remedies that need a front end's option.
	text := diag.Wording{}.Explain(RedactError(j.Redactor, fmt.Errorf(format, args...)))
	j.result.Warnings = append(j.result.Warnings, text)
}

func (b *batch) perform(ctx context.Context, step plan.Step) error {
	j := b.jobs[step.Name]
	if j == nil {
		return nil
	}
	end := b.start(fmt.Sprintf("the %s of %s", j.change.Action.Noun(), j.change.Subject()))
	defer end()
	var err error
	switch step.Phase {
	case plan.Prepare:
		err = j.prepare(ctx)
	case plan.Write:
		err = j.write(ctx)
		if err != nil && j.change.Desired.Kind == entity.Rule {
			j.markTriggerIfLinkIsStale(ctx)
		}
	case plan.Clear, plan.Remove:
		if j.change.ParentGone && j.change.Live.Kind == entity.Function {
			err = j.removeWithoutPackage(ctx)
		} else {
			err = j.remove(ctx, step.Phase)
		}
	}
	isLast := step.Phase >= plan.Write || step.Phase == plan.Clear && j.change.Desired == nil
	switch {
	case errors.Is(err, errKept):
		j.finish(plan.Kept, nil)
		return nil
	case err != nil && ctx.Err() != nil:
		j.finish(plan.Skipped, err)
	case err != nil:
		j.finish(plan.Failed, err)
	case isLast:
		j.finish(plan.Done, nil)
	}
	return err
}

func (b *batch) start(work string) (end func()) {
	if b.OnStart == nil {
		return func() {}
	}
	return b.OnStart(work)
}

func (b *batch) reportSkipped(outcomes map[plan.Step]graph.Outcome[plan.Step]) {
	for _, step := range b.Plan.Steps.Nodes() {
		outcome := outcomes[step]
		j := b.jobs[step.Name]
		if !outcome.Skipped || j == nil || j.result.Status != "" {
			continue
		}
		if cause := b.jobs[outcome.Cause.Name]; outcome.Blocked && cause != nil {
			ending := map[plan.Status]string{plan.Failed: "failed", plan.Skipped: "was not finished"}[cause.result.Status]
			outcome.Err = fmt.Errorf("%s %s", cause.change.Subject(), ending)
		}
		j.finish(plan.Skipped, outcome.Err)
	}
}

func (j *job) finish(status plan.Status, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.result.Status = status
	j.result.Err = RedactError(j.Redactor, err)
	if j.OnResult != nil {
		j.OnResult(j.result)
	}
}
