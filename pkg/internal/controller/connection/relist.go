package connection

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// relist replaces the Connection's state with what a new listing finds, and
// enqueues the resources that then have work to do.
func (c *Reconciler) relist(ctx context.Context, r *controller.Reconciliation, dependents []controller.Object) error {
	key := client.ObjectKeyFromObject(r.Object)
	next := &state{uid: r.Object.GetUID(), interval: r.RequeueAfter, cache: newCache()}
	old := c.stateOf(key)
	if old != nil && old.uid == next.uid {
		next.server = old.server
		next.cache = old.cache
	}

	var listing *plan.State
	var err error
	if old != nil && old.probeFailure.Load() != nil {
		// A listing would wait as long as the probe did, so report the failure now, and list on the retry.
		err = *old.probeFailure.Load()
	} else {
		listing, err = c.list(ctx, r, next, dependents)
	}
	err = withAddressAdvice(err)
	up := 1.0
	if err != nil {
		next.failure = controller.ResultOf(err)
		up = 0
	}
	next.listedAt = time.Now()
	c.states.Store(key, next)
	c.metrics.connected.WithLabelValues(key.Namespace, key.Name).Set(up)

	// This looks the resources up again, to include those that were created during the listing.
	c.operator.EnqueueMatching(key.Namespace, controller.UsesKey(key.Name), func(dependent controller.Object) bool {
		// A resource that is backing off keeps its own pace, unless the Connection has changed.
		reason := controller.ReadyReason(dependent)
		backingOff := (reason == v1alpha1.ReasonRetrying || reason == v1alpha1.ReasonCheckFailed) && !next.differsFrom(old)
		needed := !backingOff && next.needsReconcile(dependent, listing)
		if needed && next.cache.LastResult(dependent).project != nil {
			next.cache.markOutdated(dependent)
		}
		return needed
	})
	return err
}

// differsFrom reports whether the Connection is new, has new credentials, or has changed its readiness.
func (s *state) differsFrom(old *state) bool {
	return old == nil || old.uid != s.uid || old.isReady() != s.isReady() ||
		s.server != nil && (old.server == nil || old.server.Client != s.server.Client)
}

// needsReconcile reports whether a relist gives a resource work to do. The listing is nil if the relist failed.
func (s *state) needsReconcile(dependent controller.Object, listing *plan.State) bool {
	switch last := s.cache.LastResult(dependent); {
	case controller.IsDeleting(dependent):
		return true
	case last.invalid && meta.IsStatusConditionTrue(dependent.GetStatus().Conditions, v1alpha1.ConditionStalled):
		return false
	case !last.succeeded || !controller.IsReady(dependent):
		return true
	case listing == nil:
		return false
	default:
		return last.keyFingerprint != s.server.keyFingerprint() || s.server.hasMovedSince(last) ||
			last.project != nil && !last.project.isMet(listing, s.marked) ||
			slices.ContainsFunc(last.expectations, func(expected plan.Expectation) bool { return !expected.IsMet(listing) })
	}
}

// list lists the OpenWhisk namespace with the credentials that the Secret has now.
// They replace those in next only if they work.
func (c *Reconciler) list(
	ctx context.Context, r *controller.Reconciliation, next *state, dependents []controller.Object,
) (*plan.State, error) {
	connection := r.Object.(*v1alpha1.Connection)
	if next.server == nil {
		restored, err := c.restoreServer(ctx, connection)
		if err != nil {
			return nil, err
		}
		next.server = restored
	}
	target, err := readTarget(ctx, r.NewInputs(), connection.Spec)
	if err != nil {
		return nil, err
	}
	server, err := c.connect(target, next.server)
	if err != nil {
		return nil, controller.StalledBy(v1alpha1.ReasonInvalidCredentials, err)
	}
	// Whichever client is not kept must not leave its idle connections open.
	unused := server
	defer func() {
		if unused != nil && (next.server == nil || unused.Client != next.server.Client) {
			unused.Client.Close()
		}
	}()
	ctx, stop := c.cancelIfUnresponsive(ctx, target)
	defer stop()

	server.Namespace, err = server.Client.Namespace(ctx)
	if err != nil {
		return nil, classifyListError(ctx, err)
	}
	if pinned := connection.Status.Namespace; pinned != "" && pinned != server.Namespace {
		return nil, controller.Stalled(v1alpha1.ReasonNamespaceChanged,
			"the key belongs to the namespace %s, and this Connection is to %s; restore the key, or make another Connection",
			server.Namespace, pinned)
	}
	expected, reads := next.cache.expectedListing(dependents)
	listing, err := server.Engine.List(ctx, expected, reads)
	if err != nil {
		return nil, classifyListError(ctx, err)
	}
	system, err := server.Client.SystemPackages(ctx)
	if err != nil {
		return nil, classifyListError(ctx, err)
	}
	if err := server.followAddress(r, listing, dependents); err != nil {
		return nil, err
	}
	c.backUp(ctx, r, server)

	next.cache.recordDeletedTriggers(listing)
	next.marked = countByManager(listing)
	server.Catalog = listing.Catalog
	unused = next.server
	next.server = server
	setCatalog(&connection.Status, server.Namespace, listing, system)
	r.SetReady(v1alpha1.ReasonConnected, "connected to %s, namespace %s", server.Client.Host(), server.Namespace)
	return listing, nil
}

func classifyListError(ctx context.Context, err error) error {
	switch {
	case errors.Is(context.Cause(ctx), errUnresponsive):
		return context.Cause(ctx)
	case errors.Is(err, openwhisk.ErrUnauthorized):
		return controller.StalledBy(v1alpha1.ReasonInvalidCredentials, err)
	case isTransient(err):
		return err
	default:
		// A maintenance page or an expired certificate is reported as stalled, but may pass, so it is still retried.
		result := controller.ResultOf(controller.StalledBy(v1alpha1.ReasonRefused, err))
		result.Err = err
		return &controller.NotReadyError{Result: result}
	}
}

func isTransient(err error) bool {
	return errors.Is(err, openwhisk.ErrTransient) || errors.Is(err, context.DeadlineExceeded)
}
