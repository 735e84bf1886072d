package plan

import (
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// projectOf is the project that an entity's mark, ours or a predecessor's, gives it to.
func (r *run) projectOf(live *entity.Live) string {
	if live.Mark != nil {
		return live.Mark.Project
	}
	_, project := r.predecessorOf(live)
	return project
}

// isShared reports whether a Shared request may treat an entity as its own: one
// that it names, and that no cluster manages.
func (r *run) isShared(live *entity.Live) bool {
	named := r.declared[live.Name] != nil || r.asDeclared(live) != &live.Entity
	return r.request.Shared && named && (live.Mark == nil || live.Mark.Manager == entity.ManagerCLI)
}

func (r *run) claimShared(live *entity.Live) claim {
	switch {
	case live.Mark != nil && r.ownerFor(live).Owns(live.Mark.Owner):
		return marked
	case r.declared[live.Name] == nil:
		return inherited
	default:
		return adoptable
	}
}

// ownerFor is whose mark a write leaves on an entity, which may be nil.
func (r *run) ownerFor(live *entity.Live) entity.Owner {
	owner := r.request.Owner
	if r.request.Unnamed && live != nil && r.isShared(live) && r.projectOf(live) != "" {
		owner.Project = r.projectOf(live)
	}
	return owner
}

// warnOfSharing tells of a change to another project's entity. Packages are there to be shared.
func (r *run) warnOfSharing(declared *entity.Entity, live *entity.Live, outcome string) {
	if live == nil || live.Kind == entity.Package || !r.isShared(live) {
		return
	}
	if project := r.projectOf(live); project != "" && project != r.request.Owner.Project {
		r.warnf(declared, "", "%s is %s, and is %s since this manifest names it", live, r.ownerOf(live), outcome)
	}
}

// onlyHolds reports whether a package is declared just to hold functions, while
// another manifest gives it parameters, which must stay.
func (r *run) onlyHolds(want *entity.Entity, live *entity.Live) bool {
	if want.Kind != entity.Package || needsReplacing(want, live) || want.IsBinding() || !r.isShared(live) ||
		len(want.Parameters)+len(want.Annotations) > 0 || want.Publish {
		return false
	}
	holdsOthers := slices.ContainsFunc(r.standingOn(live), func(function *entity.Live) bool {
		return r.declared[function.Name] == nil && !r.isDeleted(function.Name)
	})
	isOthers := live.Mark != nil && !r.request.Owner.Owns(live.Mark.Owner)
	return (holdsOthers || isOthers) && r.fetch(live) && len(live.Parameters) > 0
}

// Share fits a Shared request to a listing. An API is written whole, so the
// routes that other manifests have put under its base path are carried along.
func Share(request Request, state *State) Request {
	r := &run{Planner: &Planner{request: request, declared: newIndex(request.Desired), retired: newIndex(request.Retired)}, state: state}
	r.surveyLive()
	request.Desired, request.Retired = slices.Clone(request.Desired), slices.Clone(request.Retired)
	for _, live := range r.live {
		if live.Kind != entity.API || live.Mark != nil && live.Mark.Manager != entity.ManagerCLI {
			continue
		}
		isThis := func(e *entity.Entity) bool { return e.Name == live.Name }
		want, others := r.declared[live.Name], r.othersRoutes(live)
		switch released := r.isLeaving(live.Name); {
		case want != nil && want.API != nil && len(want.API.Custom) == 0:
			request.Desired[slices.IndexFunc(request.Desired, isThis)] = withRoutes(want, others)
		case released && len(others) > 0:
			rest := &entity.Entity{Kind: entity.API, Name: live.Name, API: &entity.Definition{Title: live.API.Title, Routes: others, Custom: live.API.Custom}}
			request.Desired, request.Retired = append(request.Desired, rest), slices.DeleteFunc(request.Retired, isThis)
		case want == nil && !released && len(live.Routes()) > 0 && !slices.ContainsFunc(live.Routes(), func(route entity.Route) bool { return !r.isLeaving(route.Function) }):
			// It would be left with no route that works. Other deployers do not mark theirs.
			request.Retired = append(request.Retired, &entity.Entity{Kind: entity.API, Name: live.Name})
		}
	}
	return request
}

// isLeaving reports whether the request removes an entity.
func (r *run) isLeaving(name entity.Name) bool {
	live := r.state.Entities[name]
	return r.retired[name] != nil || live != nil && r.request.Whole && r.request.Prune && r.declared[name] == nil && r.isOurs(live)
}

// othersRoutes are those whose functions work, and are no business of the request's.
func (r *run) othersRoutes(api *entity.Live) []entity.Route {
	return slices.DeleteFunc(slices.Clone(api.Routes()), func(route entity.Route) bool {
		function := r.state.Entities[route.Function]
		return function == nil || !function.IsWeb() || r.declared[route.Function] != nil || r.isLeaving(route.Function)
	})
}

func withRoutes(api *entity.Entity, routes []entity.Route) *entity.Entity {
	merged := *api
	merged.API = api.API.Clone()
	for _, route := range routes {
		if !slices.ContainsFunc(api.Routes(), func(own entity.Route) bool { return own.Pattern() == route.Pattern() }) {
			merged.API.Routes = append(merged.API.Routes, route)
		}
	}
	slices.SortFunc(merged.API.Routes, entity.Route.Compare)
	return &merged
}
