package connection

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

const addressAdvice = "if the server's address has changed, edit the Connection's spec.apihost"

// withAddressAdvice adds addressAdvice to the failure of a relist that found no OpenWhisk at the address.
func withAddressAdvice(err error) error {
	if !errors.Is(err, openwhisk.ErrUnreachable) && !errors.Is(err, openwhisk.ErrNotOpenWhisk) && !errors.Is(err, errUnresponsive) {
		return err
	}
	result := controller.ResultOf(err)
	result.Message += "; " + addressAdvice
	return &controller.NotReadyError{Result: result}
}

// followAddress records the Connection's address in its status, unless that is a new one and leads to
// another server. Everything would be created there, and stay live on the old one with no owner.
func (s *Server) followAddress(r *controller.Reconciliation, listing *plan.State, dependents []controller.Object) error {
	connection := r.Object.(*v1alpha1.Connection)
	old := connection.Status.APIHost
	host := connection.Spec.APIHost
	if old != "" && old != host {
		confirmed := connection.Annotations[v1alpha1.NewServerAnnotation] == host
		if !confirmed && isAnotherServer(r.Operator, listing, dependents) {
			annotation := fmt.Sprintf("%s: %q", v1alpha1.NewServerAnnotation, host)
			return controller.Stalled(v1alpha1.ReasonServerChanged,
				"%s has none of the entities that were deployed to %s, so it seems to be another server; correct spec.apihost. "+
					"To deploy everything there, and leave the old server as it is, set the annotation %s", host, old, annotation)
		}
		s.moved = true
	}
	connection.Status.APIHost = host
	return nil
}

// isAnotherServer reports whether resources have deployed something, and a listing has the mark of none of them.
// OpenWhisk has no other identity: a namespace's name, and even its key, may be the same on two servers.
func isAnotherServer(o *controller.Operator, listing *plan.State, dependents []controller.Object) bool {
	managers := sets.New[string]()
	for _, dependent := range dependents {
		if controller.HasFinalizer(dependent) {
			managers.Insert(managerOf(o, dependent))
		}
	}
	for _, live := range listing.Entities {
		if live.Mark != nil && managers.Has(live.Mark.Manager) {
			return false
		}
	}
	return managers.Len() > 0
}

// hasMovedSince reports whether the address has changed since a resource's last reconcile. That calls
// for a full comparison, since only that notices the routes of an API that still call the old address.
func (s *Server) hasMovedSince(last LastResult) bool { return s.moved && last.host != s.Client.Host() }
