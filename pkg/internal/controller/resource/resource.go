// Package resource reconciles the kinds that declare one entity each: Package, Function, Trigger, Rule and API.
package resource

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/controller/connection"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	declaration "github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

type handler struct{ connections *connection.Reconciler }

// Register adds a controller for each of the five kinds.
func Register(ctx context.Context, o *controller.Operator, connections *connection.Reconciler) error {
	kinds := []controller.Object{&v1alpha1.Package{}, &v1alpha1.Function{}, &v1alpha1.Trigger{}, &v1alpha1.Rule{}, &v1alpha1.API{}}
	for _, empty := range kinds {
		if err := o.Register(ctx, empty, handler{connections}); err != nil {
			return err
		}
	}
	return nil
}

// reconciler reconciles or finalizes one resource once.
type reconciler struct {
	r        *controller.Reconciliation
	resource controller.EntityObject
	session  *connection.Session
}

// Forget implements controller.Handler.
func (h handler) Forget(kind string, key client.ObjectKey) { h.connections.ForgetUser(kind, key) }

// Reconcile implements controller.Handler.
func (h handler) Reconcile(ctx context.Context, r *controller.Reconciliation) error {
	resource := r.Object.(controller.EntityObject)
	if resource.GetEntitySpec().Suspend {
		return controller.Suspended()
	}
	session, err := h.connections.Open(ctx, r)
	// An invalid spec is reported even while the Connection is not ready.
	if _, errs := convertOffline(ctx, resource); len(errs) > 0 {
		if session != nil {
			session.RecordInvalid()
		}
		return controller.Invalid("%s", controller.Summarize(errs))
	}
	if err != nil {
		return err
	}
	return reconciler{r, resource, session}.reconcile(ctx)
}

// convertOffline converts a resource without reading Secrets or code, so any error is in the spec itself.
func convertOffline(ctx context.Context, resource controller.Object) (*entity.Entity, diag.List) {
	e, diags := convert.New(convert.Options{Mode: convert.Offline}).Convert(ctx, declaration.Resource{Object: resource})
	if e != nil {
		diags = append(diags, plan.Validate([]*entity.Entity{e})...)
	}
	return e, diags.Errors()
}

func (c reconciler) reconcile(ctx context.Context) error {
	// A resource that is ready is only being checked for drift, which need not wait for changes to others.
	if !controller.IsReady(c.resource) {
		if err := c.waitForDependencies(); err != nil {
			return err
		}
	}
	in := c.r.NewInputs()
	converter := convert.New(convert.Options{Resolver: in, Fetcher: in})
	defer converter.Close()
	want, diags := converter.Convert(ctx, declaration.Resource{Object: c.resource})
	if diags.HasErrors() {
		return in.Classify(controller.Summarize(diags.Errors()))
	}
	if err := c.inherit(ctx, want, converter); err != nil {
		return err
	}
	unlock, err := c.session.Engine.Lock(ctx, want.Name)
	if err != nil {
		return err
	}
	defer unlock()
	return c.deploy(ctx, want)
}

func (c reconciler) deploy(ctx context.Context, want *entity.Entity) error {
	options := c.entityOptions(c.session.Policy(c.resource.GetEntitySpec().OperatorSpec), convert.NewLookup(c.r.NewInputs(), nil))
	if function, ok := c.resource.(*v1alpha1.Function); ok {
		options.Checks = c.r.CheckOptions(function.Status.PassedChecks)
	}
	p, err := c.session.Plan(ctx, engine.NewDeployEntityRequest(want, options))
	if err != nil {
		return c.session.Classify(err)
	}
	if err := c.checkPlan(ctx, want, p); err != nil {
		return err
	}
	if err := c.r.AddFinalizer(ctx); err != nil {
		return err
	}
	if err := c.apply(ctx, want, p); err != nil {
		return err
	}

	var pkg *entity.Entity
	if want.Kind == entity.Package {
		pkg = want
	}
	result := c.session.RecordDeployed(p, pkg)
	// A trigger that was created anew has lost its rules, and a package's functions must follow what they inherit.
	if creates(p) || pkg != nil && !sameInheritance(c.session.Last.Package, pkg) {
		c.r.Operator.EnqueueDependents(controller.ConnectionOf(c.resource), controller.RelationsOf(c.resource).Name, nil)
	}
	if want.Feed != nil {
		c.r.RequeueAfter = wait.Jitter(connection.FeedCheckInterval-time.Since(result.FeedsCheckedAt), 0.1)
	}
	c.setStatus(want, p)
	c.r.SetReady(v1alpha1.ReasonDeployed, "%s is deployed", want)
	return nil
}

func (c reconciler) apply(ctx context.Context, want *entity.Entity, p *engine.Plan) error {
	_, err := c.session.Apply(ctx, p)
	if function, ok := c.resource.(*v1alpha1.Function); ok {
		function.Status.PassedChecks = controller.PassedChecks(p)
	}
	if failures := controller.FailedChecks(err); len(failures) > 0 {
		// The function is on the server and is this resource's, although it does not work.
		c.setStatus(want, p)
		return controller.CheckFailed(controller.DescribeCheck(failures[0]), err)
	}
	if err != nil {
		return c.session.Classify(err)
	}
	return nil
}

func (c reconciler) entityOptions(policy engine.Policy, lookup entity.Lookup) engine.EntityOptions {
	return engine.EntityOptions{
		Owner: c.session.OwnerOf(c.resource), Policy: policy, Catalog: c.session.Catalog, Lookup: lookup,
		PreviouslyOwned: c.resource.GetEntityStatus().Entity != "",
	}
}

// checkPlan returns an error if the plan must not be applied, or not yet.
func (c reconciler) checkPlan(ctx context.Context, want *entity.Entity, p *engine.Plan) error {
	if err := c.session.Check(ctx, p); err != nil {
		if controller.ResultOf(err).Reason == v1alpha1.ReasonOwnershipConflict {
			c.resource.GetEntityStatus().Entity = ""
		}
		return err
	}
	for _, change := range p.Changes {
		if change.Action == plan.Replace && change.Live.Kind != want.Kind {
			return controller.Stalled(v1alpha1.ReasonOwnershipConflict,
				"the name is taken by %s, which adopting cannot turn into a %s; delete it, or choose another name", change.Live, want.Kind.Noun())
		}
	}
	if creates(p) {
		return c.clearDanglingRules(ctx, want)
	}
	return nil
}

func creates(p *engine.Plan) bool { return slices.ContainsFunc(p.Changes, (*plan.Change).Creates) }

func (c reconciler) setStatus(want *entity.Entity, p *engine.Plan) {
	status := c.resource.GetEntityStatus()
	status.Entity = want.Name.Qualified(p.Namespace)
	status.Version = p.Expectations[0].Version()
	var address string
	for _, url := range p.URLs() {
		address = url.URL
	}
	switch resource := c.resource.(type) {
	case *v1alpha1.API:
		resource.Status.URL = address
	case *v1alpha1.Function:
		resource.Status.URL = address
		resource.Status.Replicas = nil
		if instances, capped := want.Limits[entity.LimitInstances]; capped {
			resource.Status.Replicas = new(int32(instances))
		}
	}
}
