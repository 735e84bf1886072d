package project

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/controller/connection"
)

const (
	// defaultTimeout is for a Project whose CRD is of an earlier release, and so has no default.
	defaultTimeout = 5 * time.Minute
	// While an attempt runs, the cached Project is looked at this often.
	projectPoll = 250 * time.Millisecond
	// While an attempt runs, the source is asked this often, or at the Project's interval if that is shorter.
	sourcePoll = 5 * time.Second
)

// These errors are the causes of an attempt's end.
var (
	errSuperseded = errors.New("superseded")
	errTimeout    = errors.New("spec.timeout has passed")
)

// attempt is one try at a revision. A work queue never runs two reconciles of one
// Project, so the attempt itself must notice newer work, and end to make way for it.
type attempt struct {
	c        *reconciler
	ctx      context.Context
	cancel   context.CancelCauseFunc
	watchers sync.WaitGroup
}

// startAttempt returns an attempt whose context ends when the Project changes. The caller must stop it.
func (c *reconciler) startAttempt(ctx context.Context) *attempt {
	a := &attempt{c: c}
	a.ctx, a.cancel = context.WithCancelCause(ctx)
	a.watch(projectPoll, func(ctx context.Context) string {
		var latest v1alpha1.Project
		if c.r.Operator.Client.Get(ctx, client.ObjectKeyFromObject(c.before), &latest) != nil {
			return ""
		}
		return describeChange(c.before, &latest)
	})
	return a
}

// describeChange names the change to a Project that makes an attempt pointless. It returns "" if there is none.
func describeChange(before, latest *v1alpha1.Project) string {
	hasNew := func(annotation string) bool {
		value := latest.Annotations[annotation]
		return value != "" && value != before.Annotations[annotation]
	}
	switch {
	case controller.IsDeleting(latest):
		return "the Project's deletion"
	case latest.Generation != before.Generation:
		return "a new spec"
	case hasNew(v1alpha1.ReconcileAnnotation):
		return "a sync request"
	case hasNew(v1alpha1.RollbackAnnotation):
		return "a rollback request"
	default:
		return ""
	}
}

// watchSource ends the attempt when the source has moved on from the given revision.
func (a *attempt) watchSource(revision string) {
	a.watch(min(sourcePoll, connection.Interval(a.c.before.Spec.Interval)), func(ctx context.Context) string {
		latest, err := a.c.latestRevision(ctx)
		if err != nil || latest == revision {
			return ""
		}
		return latest
	})
}

// watch calls supersededBy at each interval, and ends the attempt once it names something.
func (a *attempt) watch(interval time.Duration, supersededBy func(context.Context) string) {
	a.watchers.Go(func() {
		// The poll ends only with the context.
		_ = wait.PollUntilContextCancel(a.ctx, interval, false, func(ctx context.Context) (bool, error) {
			if newer := supersededBy(ctx); newer != "" {
				a.cancel(fmt.Errorf("%w by %s", errSuperseded, newer))
			}
			return false, nil
		})
	})
}

func (a *attempt) stop() {
	a.cancel(nil)
	a.watchers.Wait()
}

// giveWay ends a reconcile that was superseded, and asks for the next.
func (c *reconciler) giveWay(ctx context.Context, cause error) error {
	// Only a deploy that has begun to write is worth an event.
	if c.r.Wrote {
		c.r.Event(ctx, corev1.EventTypeNormal, "Superseded", fmt.Sprintf("%s was %v", c.workspace.revision, cause))
	}
	c.r.Operator.Enqueue(c.project)
	return controller.ErrSkip
}

// withTimeout gives a step the Project's timeout. If that passes, the error says what the step was waiting for.
func (c *reconciler) withTimeout(ctx context.Context, step func(context.Context) error) error {
	timeout := defaultTimeout
	if c.project.Spec.Timeout != nil {
		timeout = c.project.Spec.Timeout.Duration
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errTimeout)
	defer cancel()
	c.waitingFor = "OpenWhisk"
	err := step(ctx)
	if err == nil || !errors.Is(context.Cause(ctx), errTimeout) {
		return err
	}
	// Whatever failed meanwhile failed only for lack of time.
	c.project.Status.Errors = nil
	return fmt.Errorf("%w (%s) while waiting for %s; raise it if the work needs longer", errTimeout, timeout, c.waitingFor)
}
