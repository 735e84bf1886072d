package project

import (
	"context"
	"fmt"

	"github.com/wskctl/wskctl/pkg/internal/bundle"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/isolate"
	"github.com/wskctl/wskctl/pkg/internal/npm"
	"github.com/wskctl/wskctl/pkg/internal/source"
)

// These are the keys of the Secret that npmSecretRef names.
const (
	registryKey = "registry"
	tokenKey    = "token"
)

// isolator lets a load bundle code outside this process. Each Kubernetes namespace is a tenant.
func (c *reconciler) isolator(in *controller.Inputs, checkout *source.Checkout, slot *loadSlot) bundle.Isolator {
	return c.handler.builds.Isolator(isolate.Request{
		Tenant: c.project.Namespace, Project: c.project.Name, Checkout: checkout.ID(),
		PrivateRegistry: func(ctx context.Context) (*npm.Registry, error) { return c.privateRegistry(ctx, in) },
		Pause:           slot.pause,
		OnFailure:       in.RecordFetch,
	})
}

// privateRegistry returns the registry that npmSecretRef names, or nil.
func (c *reconciler) privateRegistry(ctx context.Context, in *controller.Inputs) (*npm.Registry, error) {
	ref := c.project.Spec.NpmSecretRef
	if ref == nil {
		return nil, nil
	}
	secret := convert.Reference{Kind: convert.Secret, Name: ref.Name}
	data, err := in.Resolve(ctx, secret)
	if err != nil {
		return nil, fmt.Errorf("npmSecretRef: %w", err)
	}
	// Without this, a token would go to a host that its owner has not named.
	if len(data.Values[registryKey]) == 0 {
		return nil, diag.Advise(fmt.Errorf("npmSecretRef: %s has no key %s", secret, registryKey), "add the registry's URL")
	}
	registry, err := npm.NewRegistry(string(data.Values[registryKey]), string(data.Values[tokenKey]))
	if err != nil {
		return nil, fmt.Errorf("npmSecretRef: in %s, %w", secret, err)
	}
	return registry, nil
}

// build installs and bundles what a plan must send, and returns the plan that has the code. It writes nothing.
func (c *reconciler) build(ctx context.Context, in *controller.Inputs, p *engine.Plan) (*engine.Plan, error) {
	if len(p.Builds()) == 0 {
		return p, nil
	}
	// The Project is not Ready for a revision that it has yet to build. One that is not Ready keeps saying why.
	if controller.IsReady(c.project) {
		if err := c.r.PatchProgress(ctx, "building "+c.workspace.revision); err != nil {
			return nil, err
		}
	}
	in.Missing = false // What the load could do without says nothing about a failed build.
	end := c.waitFor(ctx, "the packages to be downloaded and the code to be bundled")
	built, err := c.session.Engine.Build(ctx, p)
	end()
	if err != nil {
		return nil, c.session.Classify(err)
	}
	c.waitingFor = "OpenWhisk"
	if errs := built.Diagnostics.Errors(); len(errs) > 0 {
		return nil, c.reject(in, errs)
	}
	built.Diagnostics = c.variables.redact(built.Diagnostics)
	return built, c.session.Check(ctx, built)
}
