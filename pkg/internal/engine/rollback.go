package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/history"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/release"
	"github.com/wskctl/wskctl/pkg/internal/stored"
)

// ErrNoRelease says that the release to go back to is not kept, or cannot be read.
var ErrNoRelease = errors.New("cannot roll back")

// RollbackOptions says how to go back to a release.
type RollbackOptions struct {
	Identity
	Policy
	Explicit Explicit
	Checks   CheckOptions
	Release  ReleaseOptions
	// Number is the release to go back to. Zero chooses the last good one before the present.
	Number int
	// Lookup finds the secrets that the server no longer has.
	Lookup entity.Lookup
	// RefreshSecrets takes every secret that Lookup finds, and keeps the present values of only the others.
	RefreshSecrets bool
	// SkipTransferred leaves out the entities that have another owner by now, where they would stop the rollback.
	SkipTransferred bool
	// WasDeployed is as in DeployOptions.
	WasDeployed func(*entity.Entity) bool
}

// NewRollbackRequest returns the request to make the server match an earlier release.
func NewRollbackRequest(options RollbackOptions) *Request {
	r := newProjectRequest(&project.Project{Lookup: options.Lookup}, DeployOptions{
		Identity: options.Identity, Policy: options.Policy, Explicit: options.Explicit, Checks: options.Checks,
		Release: options.Release, KeepSecrets: true, WasDeployed: options.WasDeployed,
	})
	r.rollback = &release.Release{Number: options.Number}
	r.lookUpFirst = options.RefreshSecrets
	r.skipTransferred = options.SkipTransferred
	r.plan.Scope = plan.PruneLeftovers
	r.plan.Deletion = plan.DeleteAndReplace
	if !r.hasOwner() {
		r.diags.Errorf(diag.ProjectName, diag.Position{}, "the project has no name").Offer("name it", diag.OptionName)
	}
	return r
}

// Restores returns the release that a rollback's plan goes back to, and nil for any other plan.
func (p *Plan) Restores() *release.Release { return p.request.rollback }

// planRollback takes the desired entities from the history, and then plans as for a deploy.
func (e *Engine) planRollback(ctx context.Context, r Request) (*Plan, error) {
	listing, stop := e.startListing(ctx)
	defer stop()
	listing.Extend(map[entity.Kind]int{entity.API: 0, entity.Function: historyRows}, nil)
	state, err := listing.Wait(nil)
	if err != nil {
		return nil, err
	}
	namespace, _ := listing.Namespace()
	r.history = e.findHistory(r.Owner(), state)
	if r.history.err != nil {
		return nil, r.history.err
	}
	if err := r.history.load(ctx, false); err != nil {
		return nil, err
	}
	r.takeProjectName(state)
	again := r
	if err := r.chooseRelease(state, e.client.Now()); err != nil {
		return nil, err
	}
	// Two people who both go back one release must not go back two, so a later plan keeps the number.
	again.rollback = &release.Release{Number: r.rollback.Number}
	r.planAgain = func(ctx context.Context) (*Plan, error) { return e.Plan(ctx, &again) }
	if err := r.restoreEntities(ctx, state); err != nil {
		return nil, err
	}
	if err := r.checkGateway(state.GatewayFailure); err != nil {
		return nil, err
	}
	if err := r.readOldText(ctx, state); err != nil {
		return nil, err
	}
	return e.planKeepingSecrets(ctx, e.startPlan(r, namespace, state.Catalog), state, listing.Started)
}

// takeProjectName gives a cluster's resource the project name that its entities have, as the files that may state it are not read.
func (r *Request) takeProjectName(state *plan.State) {
	marked := slices.DeleteFunc(owned(r.Owner(), state.Entities), func(live *entity.Live) bool { return live.Mark == nil })
	if r.options.Name == "" && r.Owner().Manager != entity.ManagerCLI && len(marked) > 0 {
		r.plan.Owner.Project = slices.MaxFunc(marked, func(a, b *entity.Live) int { return a.Updated.Compare(b.Updated) }).Mark.Project
	}
}

// chooseRelease completes r.rollback, and makes the new release carry its commit.
func (r *Request) chooseRelease(state *plan.State, now time.Time) error {
	h := r.history
	number := cmp.Or(r.rollback.Number, h.defaultTarget(r.Owner(), state))
	releases := h.Releases(now)
	i := slices.IndexFunc(releases, func(kept release.Release) bool { return kept.Number == number })
	switch {
	case len(releases) == 0:
		return cannotRollBack(fmt.Errorf("%s has no history in this namespace", r.Owner()), "check the project's name and the key")
	case number == 0:
		return cannotRollBack(errors.New("no good release is kept from before the present one"), "give the number of a release")
	case i < 0:
		kept := strings.Trim(strings.ReplaceAll(fmt.Sprint(h.keptNumbers()), " ", ", "), "[]")
		return cannotRollBack(fmt.Errorf("release %d is not kept", number), "choose one of "+kept)
	case h.bodies.Unreadable[number] != nil:
		return cannotRollBack(h.bodies.Unreadable[number], "choose another release")
	}
	r.rollback = &releases[i]
	r.options.Release.Commit = r.rollback.Commit
	r.options.Release.Revision = r.rollback.Revision
	r.options.Release.Dirty = r.rollback.Dirty
	r.plan.Commit = r.rollback.Commit
	return nil
}

func cannotRollBack(cause error, remedy string) error {
	return diag.Wrap(fmt.Errorf("%w: %w", ErrNoRelease, cause), diag.History, diag.Alternative{Text: remedy})
}

// restoreEntities sets the desired entities to those of the release, and to those that were adopted since, as they were.
func (r *Request) restoreEntities(ctx context.Context, state *plan.State) error {
	number := r.rollback.Number
	entries := slices.Clone(r.history.bodies.Read[number].Entities)
	ownEntries := len(entries)
	for _, adoption := range r.history.adoptions(number) {
		entries = append(entries, adoption.Entity)
	}
	ours := owned(r.Owner(), state.Entities)
	known := newVersions(r.history.entries(r.history.keptNumbers()))
	spool := r.spool
	declared := map[entity.Name]bool{}
	for i, entry := range entries {
		want, err := entry.Restore(func(_ context.Context, code stored.Code, w io.Writer) error { return spool.Copy(w, code.Digest) })
		if err != nil {
			return cannotRollBack(fmt.Errorf("the record of release %d %w: %w", number, release.ErrDamaged, err), "choose another release")
		}
		live := state.Entities[want.Name]
		wasGivenBack := i >= ownEntries && live != nil && !slices.Contains(ours, live)
		if declared[want.Name] || wasGivenBack {
			continue
		}
		if r.skipTransferred && live != nil && live.Mark != nil && !r.Owner().Owns(live.Mark.Owner) {
			r.diags.Warnf(diag.History, diag.Position{}, "%s is not restored, as it now belongs to %s", want, live.Mark.Owner)
			continue
		}
		declared[want.Name] = true
		// Pruning left such an entity on the server without its mark, and one that was to be adopted may never have got one.
		want.Adopt = want.Orphan || entry.Mark.Digest == ""
		r.fillWithheld(want, entry, live, known)
		r.leaveIfUnwritable(want, entry, live)
		r.plan.Desired = append(r.plan.Desired, r.lookUpReplaced(ctx, want, live))
	}
	return nil
}

// fillWithheld deals with the values that were left out of a release only because no mark showed them to be plain.
// Those of a feed take their present values, as the server shows none. An annotation that is gone stays so.
func (r *Request) fillWithheld(want *entity.Entity, entry release.Entry, live *entity.Live, known versions) {
	isWithheld := func(prefix, name string, value entity.Value) bool {
		return value.IsMissing() && value.Source == nil && !slices.Contains(entry.Mark.Secrets, prefix+name)
	}
	maps.DeleteFunc(want.Annotations, func(name string, value entity.Value) bool {
		isGone := live == nil || live.Annotations[name].JSON == ""
		if !isGone || name == entity.AnnotationWebAuth || !isWithheld(entity.FieldAnnotations, name, value) {
			return false
		}
		r.diags.Warnf(diag.History, diag.Position{}, "the annotation %q of %s does not return, as its value may have been secret", name, want)
		return true
	})
	present, found := known.of(live)
	if !found || want.Feed == nil || present.Feed == nil || present.Feed.Name != entry.Feed.Name {
		return
	}
	registered, err := present.Restore(nil)
	for name, value := range want.Feed.Parameters {
		if err == nil && isWithheld(entity.FieldFeed, name, value) && registered.Feed.Parameters[name] != (entity.Value{}) {
			want.Feed.Parameters[name] = registered.Feed.Parameters[name]
		}
	}
}

// lookUpReplaced returns the entity with those of its secrets that the server has no longer as secrets.
// A plain value that has taken the place of one is no later version of it, and must not be kept.
func (r *Request) lookUpReplaced(ctx context.Context, want *entity.Entity, live *entity.Live) *entity.Entity {
	if live == nil || !live.MatchesMark() || want.Unsupported {
		return want
	}
	return want.WithValues(func(field, _ string, value entity.Value) entity.Value {
		if !value.IsMissing() || value.Source == nil || live.Mark.WasSecret(field) || strings.HasPrefix(field, entity.FieldFeed) {
			return value
		}
		value, err := r.lookUp(ctx, value)
		if err != nil {
			r.reportMissing(want, field, err)
		}
		return value
	})
}

// leaveIfUnwritable leaves an entity alone that the release does not hold in full, or refuses if it has changed since.
func (r *Request) leaveIfUnwritable(want *entity.Entity, entry release.Entry, live *entity.Live) {
	if entry.Problem == "" {
		return
	}
	want.Unsupported = true
	want.Incomplete = true
	if live == nil || live.Mark != nil && !entry.Describes(live.Mark) {
		r.diags.Errorf(diag.History, diag.Position{}, "%s cannot be restored as it was in release %d: %s",
			want, r.rollback.Number, entry.Problem).
			Advisef("choose another release").
			Advisef("deploy that release's sources")
	}
}

// readOldText fetches the short scripts that the rollback brings back, so that the plan can show their changes.
func (r *Request) readOldText(ctx context.Context, state *plan.State) error {
	finder := newCodeFinder(r.history, state)
	sources := map[string]history.Source{}
	for _, want := range r.plan.Desired {
		code := want.Exec.Code
		if code != nil && !code.Binary && code.Size <= entity.MaxTextSize && code.Digest != liveCodeDigest(state.Entities[want.Name]) {
			sources[code.Digest], _ = finder.source(code.Digest, false)
		}
	}
	var spool history.Spool
	defer spool.Clear()
	if err := r.history.store.Fetch(ctx, &spool, slices.Collect(maps.Values(sources))); err != nil {
		return fmt.Errorf("fetching old code: %w", err)
	}
	for _, want := range r.plan.Desired {
		code := want.Exec.Code
		if code == nil {
			continue
		}
		var text strings.Builder
		if size, found := spool.Size(code.Digest); found && size <= entity.MaxTextSize && spool.Copy(&text, code.Digest) == nil {
			code.Text = text.String()
		}
	}
	return nil
}
