package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

const (
	// progressInterval is how long a piece of work runs before the status names it.
	progressInterval = 2 * time.Second
	// writeGrace lets the writes under way end when an attempt does, so that they do not overtake those of the next.
	writeGrace = time.Second
)

// progress tracks the work, such as writes and checks, that is under way.
type progress struct {
	// mu is held while the status is patched. As no work can end meanwhile,
	// the engine cannot return and have the reconcile touch the Project too.
	mu sync.Mutex
	// running has the work in the order of its start.
	running []*work
	// cutShort names the first work that ended after the attempt had.
	cutShort string
}

type work struct {
	name  string
	since time.Time
}

// applyOptions neither wait for a lock, which would occupy a worker, nor accept a new plan, which has not been checked.
func applyOptions() engine.ApplyOptions {
	return engine.ApplyOptions{
		Grace: writeGrace,
		OnReplan: func(context.Context, *engine.Plan) error {
			return controller.Retrying(errors.New("OpenWhisk changed while the plan was being made"))
		},
	}
}

// applyWithProgress applies a plan, and meanwhile keeps the status saying what it is doing and which entity it waits for.
func (c *reconciler) applyWithProgress(ctx context.Context, p *engine.Plan, doing string) ([]plan.Result, error) {
	tracker, stop := c.reportProgress(ctx, doing)
	options := applyOptions()
	options.OnStart = func(name string) func() { return tracker.start(ctx, name) }
	results, err := c.session.ApplyRevision(ctx, p, options)
	stop()

	c.setHistory(p.Releases(), p.PreviousRelease())
	outcome := p.Outcome()
	for _, warning := range outcome.Warnings {
		c.r.Event(ctx, corev1.EventTypeWarning, "Warning", warning)
	}
	if err == nil && outcome.Release != nil && outcome.Release.Result != release.Deployed {
		// The next plan records it. Until then, a rollback would pass over a good release.
		return nil, controller.Retrying(fmt.Errorf("release %d could not be recorded as deployed", outcome.Release.Number))
	}
	return results, err
}

// waitFor names a step of the current revision that may be slow, until end is called.
// The step must leave the Project's status alone.
func (c *reconciler) waitFor(ctx context.Context, name string) (end func()) {
	c.waitingFor = name
	wasTried := c.workspace.revision == c.before.Status.LastAttemptedRevision && !c.hasNewSpec()
	if wasTried && controller.ReadyReason(c.project) != v1alpha1.ReasonUpdating {
		// The status of a revision that has been tried before says more, and must not flap.
		return func() {}
	}
	return c.reportStep(ctx, "deploying "+c.workspace.revision, name)
}

// waitForSource is waitFor for a fetch. It leaves alone a status that describes the
// present spec, since the source may well have nothing new.
func (c *reconciler) waitForSource(ctx context.Context) (end func()) {
	if !c.hasNewSpec() {
		return func() {}
	}
	return c.reportStep(ctx, "fetching", c.waitingFor)
}

// hasNewSpec reports whether the reconcile found no status for the present spec.
func (c *reconciler) hasNewSpec() bool {
	return c.before.Status.ObservedGeneration != c.before.Generation
}

// reportStep patches the status while one step is slow, until end is called.
func (c *reconciler) reportStep(ctx context.Context, doing, name string) (end func()) {
	tracker, stop := c.reportProgress(ctx, doing)
	endWork := tracker.start(ctx, name)
	return func() {
		endWork()
		stop()
	}
}

// reportProgress patches the status whenever work of the tracker is slow, until stop is called.
func (c *reconciler) reportProgress(ctx context.Context, doing string) (tracker *progress, stop func()) {
	tracker = &progress{}
	var reporter sync.WaitGroup
	stopped := make(chan struct{})
	reporter.Go(func() {
		wait.Until(func() {
			tracker.reportSlow(func(slow string) {
				// The status that ends the reconcile makes up for a failure here.
				_ = c.r.PatchProgress(ctx, doing+": waiting for "+slow)
			})
		}, progressInterval/2, stopped)
	})
	return tracker, func() {
		close(stopped)
		reporter.Wait()
		c.waitingFor = cmp.Or(tracker.cutShort, c.waitingFor)
	}
}

func (p *progress) start(ctx context.Context, name string) (end func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	started := &work{name, time.Now()}
	p.running = append(p.running, started)
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if ctx.Err() != nil && p.cutShort == "" {
			p.cutShort = p.running[0].name
		}
		p.running = slices.DeleteFunc(p.running, func(w *work) bool { return w == started })
	}
}

// reportSlow calls report with the oldest work, if that has run for progressInterval.
func (p *progress) reportSlow(report func(name string)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.running) > 0 && time.Since(p.running[0].since) >= progressInterval {
		report(p.running[0].name)
	}
}
