package wskctl

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// PlanOptions says how to deploy a project. The zero value creates and updates
// the project's own entities, and deletes nothing.
type PlanOptions struct {
	// Name is the project's name, which decides what it owns on the server. It
	// defaults to the name in the manifests, and then to the directory's name.
	Name string
	// Prefix makes a preview. It goes before the names of the project and of its top-level entities.
	Prefix string
	// Prune deletes what the project owns and no longer declares. It needs a name
	// from Name or from the manifests.
	Prune bool
	// Adopt takes over declared entities that no project owns.
	Adopt bool
	// AdoptFrom takes over declared entities from the project of this name.
	AdoptFrom string
	// Refresh compares everything, including code and feeds, which takes more requests.
	Refresh bool
	// RuntimeFallback uses the language's default runtime in place of one that the server lacks.
	RuntimeFallback bool
	// NoFeeds leaves the triggers' feeds unregistered, as suits a preview.
	NoFeeds bool
	// ForceFeeds deletes or changes a trigger even if its feed refuses to unregister it.
	ForceFeeds bool
	// FailOnDrift refuses a plan that would undo changes made outside wskctl.
	FailOnDrift bool
	// NoChecks has Apply skip the functions' checks, and an environment's verify command.
	NoChecks bool

	// History records the deployment as a release, and keeps that many releases, up to 100. With
	// zero, a project that has a history keeps as many as before, and any other records none.
	History int
	// Unrecorded makes no release, whatever History says. A project that has a history is still locked.
	Unrecorded bool
	// Author, Commit, Dirty and Message describe the release. The commit also goes into the marks.
	Author, Commit string
	Dirty          bool
	Message        string
	// RollbackOnFailure has Apply restore what was live before, if a write, a check or verify fails. It needs no history.
	RollbackOnFailure bool
}

// DestroyOptions says how to remove a project.
type DestroyOptions struct {
	// Name, Prefix and ForceFeeds mean the same as in PlanOptions.
	Name       string
	Prefix     string
	ForceFeeds bool
}

// Plan is the changes that a deployment or a removal would make. Its fields are
// for reading: changing them does not change what Client.Apply does.
type Plan struct {
	// Project is the project's name, and Namespace is the namespace on the server.
	Project   string
	Namespace string
	// Changes is empty if the server matches the project already.
	Changes []Change
	// KeptSecrets lists the secrets that stay as the server has them.
	KeptSecrets []KeptSecret
	// Diagnostics has the warnings and notes, including those of the load.
	Diagnostics []Diagnostic
	// Restores is the release that a rollback goes back to. It is nil in any other plan.
	Restores *Release

	client  *Client
	planned *engine.Plan
	// project is nil unless the plan deploys manifests.
	project *Project
	// applied is a pointer so that the copies of a Plan share it.
	applied *atomic.Bool
	// verifies says that Apply runs the environment's verify command, which is told the prefix.
	verifies bool
	prefix   string
}

// Action is what a change does to an entity.
type Action string

// These are the actions.
const (
	ActionCreate Action = "create"
	ActionUpdate Action = "update"
	// ActionAdopt updates an entity that the project did not own before.
	ActionAdopt Action = "adopt"
	// ActionReplace deletes an entity and creates another of the same name.
	ActionReplace Action = "replace"
	ActionDelete  Action = "delete"
	// ActionOrphan gives up the ownership of an entity, and leaves it on the server.
	ActionOrphan Action = "orphan"
)

// Change is what happens to one entity. It never holds a secret.
type Change struct {
	Action Action
	// Kind is "Package", "Function", "Trigger", "Rule" or "API".
	Kind string
	// Name is the name in the namespace, such as "shop/checkout". An API's name is its base path.
	Name string
	// Fields lists the differences, and Reason explains a change that they do not.
	Fields []Field
	Reason string
	// Drift says what was changed outside wskctl, if the change undoes that.
	Drift string
}

// Field is one difference between the server and the project.
type Field struct {
	// Path names the field, such as "limits.memory".
	Path string
	// Op is "add", "change" or "remove".
	Op string
	// Old and New are for display. Old is empty if the server does not tell it.
	Old, New string
	// Source says where a new secret came from.
	Source string
}

// KeptSecret is a secret that was not at hand, and stays as the server has it.
type KeptSecret struct {
	// Kind and Name are those of the entity, and Path is the field's, such as "parameters.token".
	Kind, Name, Path string
}

// Plan compares a project with the server. It writes nothing, and runs no build
// steps. If the project cannot be deployed, the error lists all the reasons.
func (c *Client) Plan(ctx context.Context, project *Project, options PlanOptions) (*Plan, error) {
	if project == nil || project.namesOnly {
		return nil, newError(diag.Advise(errors.New("the project is not fully loaded"), "load it without LoadOptions.NamesOnly"))
	}
	if err := c.checkProject(project); err != nil {
		return nil, err
	}
	if err := checkHistoryLimit(options.History); err != nil {
		return nil, err
	}
	policy := engine.Policy{
		Adopt: options.Adopt, AdoptFrom: options.AdoptFrom, ForceFeeds: options.ForceFeeds, FailOnDrift: options.FailOnDrift,
	}
	if options.Refresh {
		policy.Refresh = plan.CompareAll
	}
	p, err := c.plan(ctx, options.Prefix, engine.NewDeployRequest(project.loaded, engine.DeployOptions{
		Identity:        engine.Identity{Name: options.Name, Prefix: options.Prefix},
		Policy:          policy,
		Explicit:        engine.Explicit{Host: true, Key: true},
		Checks:          engine.CheckOptions{Disabled: options.NoChecks},
		Only:            project.only,
		Prune:           options.Prune,
		NoFeeds:         options.NoFeeds,
		RuntimeFallback: options.RuntimeFallback,
		Release: engine.ReleaseOptions{
			Info:    release.Info{Author: options.Author, Commit: options.Commit, Dirty: options.Dirty, Message: options.Message},
			History: options.History, Unrecorded: options.Unrecorded, RollbackOnFailure: options.RollbackOnFailure,
		},
	}))
	if err != nil {
		return nil, err
	}
	p.verifies = c.environment.Verify != "" && !options.NoChecks
	p.project = project
	return p, nil
}

func checkHistoryLimit(limit int) error {
	if limit < 0 || limit > engine.MaxHistory {
		return newError(diag.Advise(fmt.Errorf("the option History is %d", limit), "choose a number from 0 to %d", engine.MaxHistory))
	}
	return nil
}

// PlanDestroy plans the removal of a project, and writes nothing. If the options
// or the manifests state the project's name, the plan removes all that the project
// owns. With only a directory's name, which another project may share, it removes
// only the owned entities that the manifests declare.
//
// The project may be nil if the options have a Name. A feed that needs a secret
// to unregister a trigger then fails, because only a project has secrets.
func (c *Client) PlanDestroy(ctx context.Context, project *Project, options DestroyOptions) (*Plan, error) {
	destroy := engine.DestroyOptions{
		Identity:   engine.Identity{Name: options.Name, Prefix: options.Prefix},
		Explicit:   engine.Explicit{Host: true, Key: true},
		ForceFeeds: options.ForceFeeds,
	}
	if project == nil {
		return c.plan(ctx, options.Prefix, engine.NewDestroyAllRequest(destroy, nil, nil))
	}
	return c.plan(ctx, options.Prefix, engine.NewDestroyRequest(project.loaded, destroy))
}

func (c *Client) plan(ctx context.Context, prefix string, request *engine.Request) (*Plan, error) {
	// A prefix is valid if it can start a name.
	if err := entity.CheckSegment(prefix + "x"); err != nil {
		return nil, newError(diag.Wrap(fmt.Errorf("the prefix %q cannot start a name: %w", prefix, err),
			diag.InvalidName, diag.FromError(err).Remedy...))
	}
	if !request.NeedsServer() {
		return nil, newError(nil, request.Diagnostics()...)
	}
	planned, err := c.engine.Plan(ctx, request)
	if err == nil {
		err = c.checkNamespace(planned)
	}
	if err != nil {
		return nil, newError(err, request.Diagnostics()...)
	}
	if errors.Is(planned.Err(), engine.ErrDrift) {
		return nil, newError(planned.Err(), planned.Diagnostics...)
	}
	if planned.Err() != nil {
		return nil, newError(nil, planned.Diagnostics...)
	}
	return c.newPlan(planned, prefix), nil
}

func (c *Client) newPlan(planned *engine.Plan, prefix string) *Plan {
	p := &Plan{
		Project:     planned.Owner.Project,
		Namespace:   planned.Namespace,
		Diagnostics: newDiagnostics(planned.Diagnostics),
		Restores:    newRelease(planned.Restores()),
		client:      c,
		planned:     planned,
		prefix:      prefix,
		applied:     new(atomic.Bool),
	}
	for _, change := range planned.Changes {
		p.Changes = append(p.Changes, newChange(change))
	}
	for _, kept := range planned.KeptSecrets {
		p.KeptSecrets = append(p.KeptSecrets, KeptSecret{Kind: string(kept.Entity.Kind), Name: kept.Entity.Name.String(), Path: kept.Field})
	}
	return p
}

func newChange(change *plan.Change) Change {
	subject := change.Subject()
	converted := Change{
		Action: Action(change.Action),
		Kind:   string(subject.Kind),
		Name:   subject.Name.String(),
		Reason: change.Reason,
		Drift:  change.Drift,
	}
	for _, field := range change.Fields {
		converted.Fields = append(converted.Fields, Field{
			Path: field.Path, Op: string(field.Op), Old: field.Old, New: field.New, Source: field.Source,
		})
	}
	return converted
}
