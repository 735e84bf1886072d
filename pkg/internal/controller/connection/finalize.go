package connection

import (
	"context"
	"errors"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

// orphanTimeout bounds the attempt to take the marks off entities that are to stay on the server.
const orphanTimeout = 20 * time.Second

// Deletion is the cleanup that a deleted resource needs on OpenWhisk.
type Deletion struct {
	// Subject names what stays on the server if the cleanup is given up.
	Subject   string
	Suspended bool
	Policy    v1alpha1.DeletionPolicy
	// Destroy deletes the entities, or takes their marks off if the policy is Orphan.
	Destroy func(ctx context.Context, s *Session) error
}

// RunDeletion runs a deletion with the last credentials that worked, even if the
// Connection is not ready. It returns nil once the finalizer may be removed.
func (c *Reconciler) RunDeletion(ctx context.Context, r *controller.Reconciliation, d Deletion) error {
	if d.Suspended {
		return d.Abandon(ctx, r, "the resource is suspended")
	}
	if err := awaitSuccessor(r); err != nil {
		return err
	}
	state, err := c.stateFor(ctx, r.Object)
	switch {
	case d.Policy == v1alpha1.DeletionPolicyOrphan && errors.Is(err, controller.ErrSkip) && handoverTimeLeft(r) > 0:
		// The operator has just started. A sibling may want the entity, so the first relist is worth waiting for.
		r.RequeueAfter = handoverPoll
		return err
	case d.Policy == v1alpha1.DeletionPolicyOrphan:
		return c.orphan(ctx, r, d, state)
	case isClassified(err):
		return d.waitForCredentials(ctx, r, err.Error())
	case err != nil:
		return err
	case state.server == nil && state.isUnreachable():
		return withDeletionAdvice(r.Object, state.waitError(r.Object))
	case state.server == nil:
		return d.waitForCredentials(ctx, r, state.failure.Message)
	}

	s := c.newSession(r, state)
	err = d.Destroy(ctx, s)
	switch {
	case err == nil, isClassified(err):
		return err
	case errors.Is(err, openwhisk.ErrUnauthorized), s.secretMissing.Load() && !errors.Is(err, openwhisk.ErrTransient):
		return d.waitForCredentials(ctx, r, controller.Wording().Explain(err))
	default:
		return withDeletionAdvice(r.Object, s.Classify(err))
	}
}

// orphan tries once to take the marks off, and holds up the deletion only for a handover. The state may be nil.
func (c *Reconciler) orphan(ctx context.Context, r *controller.Reconciliation, d Deletion, state *state) error {
	if state == nil || state.server == nil || state.isUnreachable() {
		return d.Abandon(ctx, r, "it is an orphan, and keeps its mark as the Connection is not ready")
	}
	ctx, cancel := context.WithTimeout(ctx, orphanTimeout)
	defer cancel()
	err := d.Destroy(ctx, c.newSession(r, state))
	if err == nil || isClassified(err) && handoverTimeLeft(r) > 0 {
		return err
	}
	return d.Abandon(ctx, r, "it is an orphan, and keeps its mark: "+err.Error())
}

// handoverTimeLeft returns how much longer the deletion of an orphan may wait for a handover.
func handoverTimeLeft(r *controller.Reconciliation) time.Duration {
	return time.Until(r.Object.GetDeletionTimestamp().Add(r.Operator.Options.HandoverTimeout))
}

// Abandon gives up the cleanup, and logs what stays on the server. It returns nil, so that the finalizer is removed.
func (d Deletion) Abandon(ctx context.Context, r *controller.Reconciliation, why string) error {
	log.FromContext(ctx).Info("Left behind on OpenWhisk",
		"entity", d.Subject, "connection", controller.ConnectionOf(r.Object).Name, "why", why)
	return nil
}

// waitForCredentials gives up after OrphanAfter. Deleting a Kubernetes namespace
// takes its Secrets first, and the namespace must not be stuck for ever.
func (d Deletion) waitForCredentials(ctx context.Context, r *controller.Reconciliation, why string) error {
	deadline := r.Object.GetDeletionTimestamp().Add(r.Operator.Options.OrphanAfter)
	r.RequeueAfter = time.Until(deadline)
	if r.RequeueAfter <= 0 {
		return d.Abandon(ctx, r, "there are no working credentials: "+why)
	}
	return withDeletionAdvice(r.Object, controller.Waiting("%s. Without credentials, %s will be left on the server at %s",
		why, d.Subject, deadline.UTC().Format(time.RFC3339)))
}

// withDeletionAdvice adds how to end a deletion that may never succeed. It
// truncates the cause, so that a long one leaves room for the advice.
func withDeletionAdvice(obj controller.Object, err error) error {
	advice := ". To leave it on the server, set spec.deletionPolicy to Orphan"
	switch obj.(type) {
	case *v1alpha1.Trigger, *v1alpha1.Project:
		advice += "; to delete past a feed that refuses, set the annotation " + v1alpha1.ForceFeedsAnnotation + ` to "true"`
	}
	result := controller.ResultOf(err)
	result.Message = controller.TruncateTo(result.Message, controller.MaxMessageLength-len(advice)-len("…")) + advice
	return &controller.NotReadyError{Result: result}
}

// FeedLookup returns the lookup of the secrets that a feed needs to unregister a
// trigger during a deletion. It reads no files, as a Project's repository may be gone.
func (s *Session) FeedLookup(variablesFrom []v1alpha1.ValueSource) entity.Lookup {
	in := s.r.NewInputs()
	return func(ctx context.Context, source entity.Source) (entity.Values, error) {
		variable := func(name string) (string, bool) {
			// A source that cannot be read shows as a variable that is not set.
			values, _ := convert.Variables(ctx, in, variablesFrom)
			return values[name].JSON.Text()
		}
		values, err := convert.NewLookup(in, variable)(ctx, source)
		if err != nil && !in.FailedTransiently() {
			s.secretMissing.Store(true)
		}
		return values, err
	}
}
