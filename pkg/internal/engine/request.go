package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/history"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/release"
	"github.com/wskctl/wskctl/pkg/internal/savedplan"
)

// Request is something to do to a server. Only the constructors in this
// package can make one, and they apply the rules that need no server.
type Request struct {
	plan plan.Request
	// options has the caller's choices. A request to destroy, or about one entity, sets only some of them.
	options DeployOptions
	diags   diag.List
	// unread has an error for each file that may have declared something and could not be read.
	unread       diag.List
	lookup       entity.Lookup
	destinations []entity.Destination
	// skipUnsupported leaves out what needs a service that the server lacks.
	skipUnsupported bool
	// lookUpFirst reverses the order of KeepSecrets: a missing secret is kept only if it cannot be looked up.
	lookUpFirst bool
	// skipTransferred is RollbackOptions.SkipTransferred.
	skipTransferred bool
	// feedsNeedSecrets says that a feed's secrets must be at hand even if its registration could stay as it is.
	feedsNeedSecrets bool
	// defaultName says that the project is named after its directory.
	defaultName bool
	// singleEntityCatalog is set for a request about one entity, which needs no listing.
	singleEntityCatalog *entity.Catalog
	// destroys says that the request removes a project, and undoes that it restores what a failed run has changed.
	destroys, undoes bool
	// rollback is the release to go back to. Until it has been found only its number is set, which may be zero.
	rollback *release.Release
	// reviewed is the saved plan that the request applies, if it does. Its entities are in the order of the desired ones.
	reviewed *savedplan.Document

	// Plan sets these in its own copy of a request about a whole project. planAgain
	// repeats the call that made the plan, and spool has the old code while Apply runs.
	planAgain func(context.Context) (*Plan, error)
	history   *projectHistory
	spool     *history.Spool
}

// Owner returns who the request acts as.
func (r *Request) Owner() entity.Owner { return r.plan.Owner }

// Desired returns the entities that the request deploys.
func (r *Request) Desired() []*entity.Entity { return slices.Clone(r.plan.Desired) }

// Diagnostics returns what is wrong with the request whatever the server holds.
// It is for a caller that gets no Plan, since a Plan's Diagnostics include them.
func (r *Request) Diagnostics() diag.List {
	return slices.Concat(r.diags, plan.Validate(r.plan.Desired).Errors())
}

// NeedsServer reports whether planning could tell more than Diagnostics does.
func (r *Request) NeedsServer() bool {
	return len(r.plan.Desired) > 0 && r.hasOwner() || !r.diags.HasErrors()
}

func (r *Request) hasOwner() bool {
	return r.plan.Owner.Project != "" || r.plan.Owner.Manager != entity.ManagerCLI
}

func (r *Request) declaresAPIs() bool {
	return slices.ContainsFunc(slices.Concat(r.plan.Desired, r.plan.Retired), func(e *entity.Entity) bool { return e.Kind == entity.API })
}

// expectedCounts returns how many entities of each kind a listing is likely to find.
// It has the kind API only if the gateway must be asked.
func (r *Request) expectedCounts() map[entity.Kind]int {
	expected := map[entity.Kind]int{}
	if r.declaresAPIs() || r.plan.Scope == plan.PruneLeftovers {
		expected[entity.API] = 0
	}
	if r.options.Release.History > 0 {
		expected[entity.Function] = historyRows
	}
	for _, e := range r.plan.Desired {
		expected[e.Kind]++
	}
	return expected
}

// Identity says whose entities a request is about.
type Identity struct {
	// Manager is empty on the command line and in the library. In a cluster it names one resource.
	Manager string
	// Name is the project's name, and overrides the one that the manifests state.
	Name string
	// DefaultName is used if no name is stated. If it is empty too, the name of the project's directory is.
	DefaultName string
	// Prefix makes a preview. It goes before the names of the project and of its top-level entities.
	Prefix string
}

// Owner returns the owner that a project's entities get. It also reports whether
// the owner is certain, which a directory's name is not: another project's may be the same.
func (i Identity) Owner(p *project.Project) (owner entity.Owner, certain bool) {
	stated := cmp.Or(i.Name, p.Name)
	owner.Manager = cmp.Or(i.Manager, entity.ManagerCLI)
	if name := cmp.Or(stated, i.DefaultName, p.Directory); name != "" {
		owner.Project = i.Prefix + strings.ToValidUTF8(name, "?")
	}
	return owner, stated != "" || owner.Manager != entity.ManagerCLI
}

// Policy says what a request may do about what it finds on the server.
type Policy struct {
	// Adopt takes over declared entities that nobody manages, and AdoptFrom those
	// of the project or the manager that it names.
	Adopt     bool
	AdoptFrom string
	// Refresh says how far the marks are trusted.
	Refresh plan.Refresh
	// ReregisterFeeds registers feeds again if another key registered them and this one cannot read them.
	ReregisterFeeds bool
	// FailOnDrift makes a plan that would undo an outside change unfit to apply.
	FailOnDrift bool
	// ForceFeeds deletes or changes a trigger even if its feed refuses to unregister it.
	ForceFeeds bool
}

func newRequest(owner entity.Owner, options DeployOptions, lookup entity.Lookup) *Request {
	return &Request{options: options, lookup: lookup, plan: plan.Request{
		Owner: owner, Refresh: options.Refresh, ReregisterFeeds: options.ReregisterFeeds, Commit: options.Release.Commit,
		Ownership: plan.Ownership{Adopt: options.Adopt, AdoptFrom: options.AdoptFrom},
	}}
}

// newProjectRequest starts a request from a project, with all of the project's diagnostics.
func newProjectRequest(p *project.Project, options DeployOptions) *Request {
	owner, certain := options.Owner(p)
	r := newRequest(owner, options, p.Lookup)
	r.diags = p.Diagnostics()
	r.destinations = p.Destinations
	r.defaultName = !certain
	r.skipUnsupported = p.SkipUnsupported
	r.plan.Ownership.Predecessors = p.Predecessors
	if options.Prefix != "" {
		r.disownAliases()
	}
	if options.Shared && certain {
		r.plan.Ownership.Sharing = plan.SharedNamed
	} else if options.Shared {
		r.plan.Ownership.Sharing = plan.SharedUnnamed
	}
	return r
}

// disownAliases keeps a request away from what aio has left behind under its own names for the project.
// That is no part of a preview, and may still be in use, so only a prune of the project itself deletes it.
func (r *Request) disownAliases() {
	predecessors := slices.Clone(r.plan.Ownership.Predecessors)
	for i := range predecessors {
		predecessors[i].Alias = ""
	}
	r.plan.Ownership.Predecessors = predecessors
}

// adviseName adds the two ways to state a project's name.
func (r *Request) adviseName(d *diag.Diagnostic) {
	d.Offer("name it", diag.OptionName)
	if r.options.Shared {
		d.Advisef("set project.name in the manifest")
	} else {
		d.Advisef("state the name in the manifests, such as with the label wskctl.dev/project on any one document")
	}
}
