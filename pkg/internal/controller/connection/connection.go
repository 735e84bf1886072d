// Package connection reconciles Connections, and lets other resources work through them.
//
// Reconciling a Connection is called a relist. It checks the credentials, lists the
// whole OpenWhisk namespace once, and enqueues the resources that the listing does
// not match. That finds drift without a request for each resource.
//
// The other handlers open a Session to plan and apply their changes. A Session
// also sees the Connection's other resources, so it is where entities are handed over.
package connection

import (
	"context"
	"errors"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
)

// Reconciler is the handler of Connections, and holds the state of each.
type Reconciler struct {
	operator *controller.Operator
	metrics  *metrics
	// states maps the key of a Connection to its *state.
	states sync.Map
	// sweepDue wakes sweepBackups.
	sweepDue chan struct{}
}

// Register adds the controller of Connections, and the probe of their servers.
func Register(ctx context.Context, o *controller.Operator) (*Reconciler, error) {
	c := &Reconciler{operator: o, metrics: newMetrics(), sweepDue: make(chan struct{}, 1)}
	o.OnSlow = func(key client.ObjectKey) { c.relistIfOlder(key, c.slowAfter()) }
	return c, errors.Join(
		c.metrics.register(),
		o.Manager.Add(manager.RunnableFunc(c.probeIdleServers)),
		o.Manager.Add(manager.RunnableFunc(c.sweepBackups)),
		o.Register(ctx, &v1alpha1.Connection{}, c),
	)
}

// Reconcile implements controller.Handler.
func (c *Reconciler) Reconcile(ctx context.Context, r *controller.Reconciliation) error {
	if err := r.AddFinalizer(ctx); err != nil {
		return err
	}
	dependents := c.findUsers(r.Object)
	r.RequeueAfter = relistInterval(r.Object.(*v1alpha1.Connection), dependents)
	return c.relist(ctx, r, dependents)
}

// Finalize implements controller.Handler. It keeps the Connection working until no resource uses it.
func (c *Reconciler) Finalize(ctx context.Context, r *controller.Reconciliation) error {
	connection := r.Object.(*v1alpha1.Connection)
	dependents := c.findUsers(connection)
	if len(dependents) == 0 {
		return nil
	}
	r.RequeueAfter = relistInterval(connection, dependents)
	result := controller.ResultOf(controller.Deleting(
		"still used by %s, and works until then. Deleting a resource deletes its entity, so %s",
		controller.DescribeSome(dependents), addressAdvice))
	// Each resource that goes enqueues the Connection, which is no reason to list again.
	known := c.stateOf(client.ObjectKeyFromObject(connection))
	listed := connection.Status.LastRelistTime
	if known == nil || !known.isReady() || listed == nil || time.Since(listed.Time) >= r.RequeueAfter {
		if err := c.relist(ctx, r, dependents); err != nil {
			result.Err = controller.ResultOf(err).Err
		}
	}
	return &controller.NotReadyError{Result: result}
}

// Forget implements controller.Handler.
func (c *Reconciler) Forget(_ string, key client.ObjectKey) {
	if old := c.stateOf(key); old != nil && old.server != nil {
		old.server.Client.Close()
	}
	c.states.Delete(key)
	c.metrics.connected.DeleteLabelValues(key.Namespace, key.Name)
	c.requestSweep()
}

func (c *Reconciler) findUsers(connection controller.Object) []controller.Object {
	return c.operator.Find(connection.GetNamespace(), controller.UsesKey(connection.GetName()))
}

// Interval returns the value of an interval field, or the CRDs' default if it is unset.
func Interval(field *metav1.Duration) time.Duration {
	if field == nil {
		return time.Minute
	}
	return field.Duration
}
