package connection

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
)

// state is what a Connection's last relist found. The next relist replaces it,
// and nothing but probeFailure changes until then.
type state struct {
	uid types.UID
	// server has the last credentials that worked, and is nil if none have. It outlives
	// their Secret, so that a Kubernetes namespace that is being deleted can be cleaned up.
	server *Server
	// failure says why the Connection is not ready. It is zero if it is ready.
	failure  controller.Result
	listedAt time.Time
	// interval is the time until the next relist.
	interval time.Duration
	// marked counts the entities in the listing by their manager.
	marked map[string]int
	cache  *Cache
	// probeFailure is set if the server has not answered a probe since the relist.
	probeFailure atomic.Pointer[error]
}

func (s *state) isReady() bool { return s.failure.Reason == "" }

// isUnreachable reports whether the relist failed because of the server, and not the credentials.
func (s *state) isUnreachable() bool { return s.failure.Err != nil }

// waitError is the error of a resource that needs the Connection while it is not ready.
func (s *state) waitError(dependent controller.Object) error {
	return controller.Waiting("Connection %s is not ready: %s", controller.ConnectionOf(dependent).Name, s.failure.Message)
}

// stateOf returns nil for a Connection that has not been reconciled yet.
func (c *Reconciler) stateOf(key client.ObjectKey) *state {
	found, _ := c.states.Load(key)
	s, _ := found.(*state)
	return s
}

// stateFor returns the state of the Connection that a resource deploys through. The error is
// Waiting if there is no such Connection, and ErrSkip if its first relist is still to come.
func (c *Reconciler) stateFor(ctx context.Context, dependent controller.Object) (*state, error) {
	var connection v1alpha1.Connection
	key := controller.ConnectionOf(dependent)
	err := c.operator.Client.Get(ctx, key, &connection)
	switch s := c.stateOf(key); {
	case apierrors.IsNotFound(err):
		return nil, controller.Waiting("Connection %s does not exist, or is in another shard", key.Name)
	case err != nil:
		return nil, fmt.Errorf("reading the Connection: %w", err)
	case s != nil && s.uid == connection.UID:
		return s, nil
	case controller.IsDeleting(&connection) && !controller.HasFinalizer(&connection):
		return nil, controller.Waiting("Connection %s is being deleted", key.Name)
	default:
		return nil, controller.ErrSkip
	}
}

// relistIfOlder asks for a relist of a ready Connection, unless it has had one within the given time.
func (c *Reconciler) relistIfOlder(key client.ObjectKey, age time.Duration) {
	if s := c.stateOf(key); s != nil && s.isReady() && time.Since(s.listedAt) >= age {
		c.operator.EnqueueConnection(key)
	}
}

// ForgetUser drops what is cached about a resource that is gone. Its Connection is no longer known, so it tries each.
func (c *Reconciler) ForgetUser(kind string, dependent client.ObjectKey) {
	for key, s := range c.states.Range {
		if key.(client.ObjectKey).Namespace == dependent.Namespace {
			s.(*state).cache.forget(resourceID{kind, dependent.Name})
		}
	}
}
