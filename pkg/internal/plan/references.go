package plan

import (
	"fmt"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// Index finds declared entities by name.
type Index map[entity.Name]*entity.Entity

// NewIndex indexes the entities.
func NewIndex(entities []*entity.Entity) Index {
	x := make(Index, len(entities))
	for _, e := range entities {
		x[e.Name] = e
	}
	return x
}

// Resolve follows a function's name through a declared binding.
func (x Index) Resolve(name entity.Name) entity.Name {
	return behindBinding(name, x[name.Parent()])
}

// behindBinding returns a function's real name, which differs if its package pkg is a binding.
func behindBinding(name entity.Name, pkg *entity.Entity) entity.Name {
	if pkg != nil && pkg.IsBinding() {
		return pkg.Binding.Child(name.Base)
	}
	return name
}

// path lists every name that a reference goes through.
func path(name entity.Name, pkg *entity.Entity) []entity.Name {
	names := []entity.Name{name}
	if name.Package != "" {
		names = append(names, name.Parent())
	}
	if target := behindBinding(name, pkg); target != name {
		names = append(names, target, target.Parent())
	}
	return names
}

// maxComparisons keeps thousands of dangling references among thousands of names from taking minutes.
const maxComparisons = 500_000

// suggest names the declared entity that a dangling reference may have meant,
// unless there are too many earlier diagnostics.
func (x Index) suggest(from *entity.Entity, ref entity.Reference, earlier diag.List) string {
	// Names are never relative to the package.
	if sibling := from.Name.Parent().Child(ref.Name.String()); from.Name.Package != "" && x[sibling] != nil {
		return fmt.Sprintf(" (did you mean %q?)", sibling)
	}
	if len(earlier)*len(x) > maxComparisons {
		return ""
	}
	return diag.Suggest(ref.Name.String(), func(yield func(string) bool) {
		for name, e := range x {
			if e.Kind == ref.Kind && !yield(name.String()) {
				return
			}
		}
	})
}

func (r *run) livePath(name entity.Name) []entity.Name {
	return path(name, r.state.entity(name.Parent()))
}

// liveUses lists all that a live entity uses, its registered feeds included.
func (r *run) liveUses(live *entity.Live) []entity.Name {
	var names []entity.Name
	for _, ref := range live.References() {
		names = append(names, r.livePath(ref.Name)...)
	}
	for _, feed := range r.registeredFeeds(live) {
		names = append(names, r.livePath(feed.Name)...)
	}
	return names
}

// checkReferences checks those of an entity's references that need the server, except for Adobe's validators.
func (r *run) checkReferences(want *entity.Entity) {
	for _, ref := range want.References() {
		if r.declared[ref.Name] != nil || ref.Name.IsAdobeValidator() && want.IsSequence() {
			continue
		}
		if ref.Kind == entity.Trigger && ref.Name.IsForeign() {
			r.errorf(diag.InvalidReference, want, ref.Field, "%s needs trigger %s, but a rule can only use a trigger of its own namespace",
				want, ref.Name)
			continue
		}
		found, name := r.future(ref)
		switch {
		case found != nil:
			checkTarget(want, ref, found, &r.plan.Diagnostics)
			if !r.isUnreadable(name) {
				checkWeb(want, ref, found, &r.plan.Diagnostics)
			}
		case r.isDeleted(name) && r.declared[name] == nil:
			r.errorf(diag.InvalidReference, want, ref.Field, "%s needs %s, which is no longer declared and would be deleted",
				want, r.state.Entities[name]).
				Advisef("declare it again, or change the reference")
		case name.IsForeign():
			r.errorf(diag.MissingDependency, want, ref.Field, "%s needs %s %s, which does not exist on the server or is not shared",
				want, ref.Kind.Noun(), name).
				Advisef("correct the name, or install it")
		default:
			r.errorf(diag.MissingDependency, want, ref.Field, "%s needs %s %s, which is not declared and does not exist on the server%s",
				want, ref.Kind.Noun(), ref.Name, r.declared.suggest(want, ref, r.plan.Diagnostics)).
				Advisef("declare it, or correct the name")
		}
	}
}

// future returns the entity that a reference will find once the plan is applied, and its name. If
// there will be none, it returns nil and the name that is missing.
func (r *run) future(ref entity.Reference) (*entity.Entity, entity.Name) {
	name := ref.Name
	if name.Package == "" || name.IsForeign() {
		return r.futureOf(ref.Kind, name), name
	}
	pkg := r.futureOf(entity.Package, name.Parent())
	if pkg == nil {
		return nil, name.Parent()
	}
	name = behindBinding(name, pkg)
	// Reading through a binding that is about to go would find its target's function.
	if old := r.state.entity(name.Parent()); r.declared[name] == nil && old != nil && (old.Kind != entity.Package || old.IsBinding()) {
		return nil, name
	}
	return r.futureOf(entity.Function, name), name
}

func (r *run) futureOf(kind entity.Kind, name entity.Name) *entity.Entity {
	if declared := r.declared[name]; declared != nil {
		return declared
	}
	if live := r.confirm(kind, name); live != nil && !r.isDeleted(name) {
		return &live.Entity
	}
	return nil
}

// checkTarget checks that what a reference finds can serve it.
func checkTarget(e *entity.Entity, ref entity.Reference, found *entity.Entity, diags *diag.List) {
	if found.Publish && ref.Name == e.Name.Parent() {
		refuseSecrets(e, found, diags)
	}
	at := e.Origin.At(ref.Field)
	switch {
	case found.Kind != ref.Kind:
		diags.Errorf(diag.InvalidReference, at, "%s needs %s %s, but that is a %s", e, ref.Kind.Noun(), ref.Name, found.Kind.Noun()).
			Advisef("correct the name")
	case found.IsBinding() && e.Kind == entity.Function:
		diags.Errorf(diag.InvalidReference, at, "%s cannot be in %s, which is a binding", e, ref.Name).
			Advisef("put it in a package of its own, or in %s", found.Binding)
	case found.IsBinding() && found != e:
		diags.Errorf(diag.InvalidReference, at, "%s cannot bind %s, which is a binding itself", e, ref.Name).
			Advisef("bind %s instead", found.Binding)
	}
}
