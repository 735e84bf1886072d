package wskctl

import (
	"context"
	"errors"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// SavePlan runs the build steps that a plan from Client.Plan needs, and saves it in a file with its code. The
// file holds no secrets, and is signed with Config.Auth. The plan's Changes then show the code that was built.
func (c *Client) SavePlan(ctx context.Context, p *Plan, path string) error {
	if p == nil || p.client != c || p.applied.Load() {
		return newError(diag.Advise(errors.New("the plan was not made by this client, or has been applied"), "call its Plan"))
	}
	if diags := p.project.checkHooks(); diags.HasErrors() {
		return newError(nil, diags...)
	}
	built, err := c.engine.Build(ctx, p.planned)
	if err != nil {
		return newError(err)
	}
	// Copies of the plan share this, and must not be left with one that does not know the built code.
	*p.planned = *built
	if built.Err() != nil {
		return newError(nil, built.Diagnostics...)
	}
	p.Changes = c.newPlan(built, p.prefix).Changes
	if err := built.Save(ctx, path); err != nil {
		return newError(err)
	}
	return nil
}

// SavedPlanOptions says how to apply a saved plan. All that decides its changes comes from the file, and so does its commit.
type SavedPlanOptions struct {
	// Env and EnvFile have the plan's secrets, as in LoadOptions. The default file is that of the client's
	// Environment, if any. A secret that the server is known to have already may be left out.
	Env     []string
	EnvFile string
	// These mean the same as in PlanOptions.
	FailOnDrift       bool
	ForceFeeds        bool
	NoChecks          bool
	History           int
	Unrecorded        bool
	Author, Message   string
	RollbackOnFailure bool
}

// PlanSaved reads a file from SavePlan or from wskctl plan --out, and plans it again. It needs no sources, and writes
// nothing. Unless the secrets and the changes are those that were saved, it fails with the code "stale-plan", and so
// does Apply if another run comes first. Apply reads the code from the file, which must stay until then.
func (c *Client) PlanSaved(ctx context.Context, path string, options SavedPlanOptions) (*Plan, error) {
	if err := checkHistoryLimit(options.History); err != nil {
		return nil, err
	}
	request, err := c.engine.ReadSavedPlan(ctx, path, engine.SavedPlanOptions{
		FailOnDrift: options.FailOnDrift, ForceFeeds: options.ForceFeeds, Checks: engine.CheckOptions{Disabled: options.NoChecks},
		Release: engine.ReleaseOptions{
			Info:    release.Info{Author: options.Author, Message: options.Message},
			History: options.History, Unrecorded: options.Unrecorded, RollbackOnFailure: options.RollbackOnFailure,
		},
		Lookup: c.newLookup(options.Env, options.EnvFile),
	})
	if err != nil {
		return nil, newError(err)
	}
	p, err := c.plan(ctx, request.Prefix(), request)
	if err != nil {
		return nil, err
	}
	p.verifies = c.environment.Verify != "" && !options.NoChecks
	return p, nil
}
