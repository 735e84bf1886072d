package plan

import (
	"fmt"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// needsReplacing reports whether no write can turn live into want.
func needsReplacing(want *entity.Entity, live *entity.Live) bool {
	return want.Kind != live.Kind || !want.Incomplete && want.IsBinding() != live.IsBinding()
}

func noun(e *entity.Entity) string {
	if e.IsBinding() {
		return "binding"
	}
	return e.Kind.Noun()
}

func (r *run) whyReplaced(want *entity.Entity, live *entity.Live) string {
	switch {
	case needsReplacing(want, live):
		return "it is a " + noun(&live.Entity) + " now"
	case r.parentGone[live.Name]:
		return "its package or trigger is gone"
	case slices.ContainsFunc(r.dependents[live.Name], func(dependent *entity.Live) bool { return r.parentGone[dependent.Name] }):
		return "its name must be free while its former functions or rules are deleted"
	case live.Kind == entity.Trigger:
		return "it is linked to a rule that is no longer on it"
	default:
		return "what it depends on is replaced"
	}
}

// findReplacements chooses what must be deleted before a write can take its name.
func (r *run) findReplacements() {
	for _, want := range r.request.Desired {
		live := r.state.Entities[want.Name]
		if live == nil || r.leftOut[want.Name] || !needsReplacing(want, live) || r.claim(live) == refused {
			continue
		}
		switch {
		case r.isOrphan(live):
			r.errorf(diag.InvalidValue, want, "", "%s must be deleted to become a %s, but its deletionPolicy is Orphan", live, noun(want)).
				Advisef("deploy it once with Delete first, or choose another name")
		case r.request.Deletion != DeleteAndReplace:
			r.errorf(diag.NeedsPrune, want, "", "%s is a %s on the server, and must be deleted to become a %s",
				live.Name, noun(&live.Entity), noun(want)).
				Offer("allow that", diag.OptionPrune)
		default:
			r.clear(want, live)
		}
	}
}

// clear plans to delete an entity before the writes, together with the functions in it or the rules on
// it. Otherwise the server would refuse the delete, or be unable to delete those later.
func (r *run) clear(want *entity.Entity, live *entity.Live) {
	r.deletedFirst[live.Name] = true
	for _, dependent := range r.dependentsOf(live) {
		claim := r.claim(dependent)
		switch {
		case live.Kind == entity.Package && dependent.Kind != entity.Function:
		case claim == refused || claim == adoptable && r.declared[dependent.Name] == nil:
			r.errorf(diag.OwnershipConflict, want, "", "%s cannot be replaced while %s (%s) depends on it", live, dependent, r.ownerOf(dependent)).
				Advisef("remove that first")
		case r.isOrphan(dependent):
			r.errorf(diag.OwnershipConflict, want, "", "%s cannot be replaced while %s, whose deletionPolicy is Orphan, depends on it",
				live, dependent).
				Advisef("remove that first")
		case dependent.Kind == entity.Function:
			// Rules on it may stay, as a binding can take the package's place.
			r.deletedFirst[dependent.Name] = true
		default:
			r.clear(want, dependent)
		}
	}
}

func (r *run) dependentsOf(live *entity.Live) []*entity.Live {
	if !r.state.Listed {
		for _, function := range live.Contents {
			r.find(entity.Function, function)
		}
	}
	return r.dependents[live.Name]
}

// findRemovals chooses what is deleted or orphaned because it is not wanted.
func (r *run) findRemovals() {
	for _, live := range r.live {
		if r.declared[live.Name] != nil || r.deletedFirst[live.Name] {
			continue
		}
		declaration := r.asDeclared(live)
		retired := r.isNamed(live)
		switch {
		case !retired && r.request.Scope == DeclaredOnly:
		case live.Mark != nil && live.Mark.Format > entity.MarkFormat && r.request.Owner.Owns(live.Mark.Owner):
			r.refuseNewerFormat(declaration, live)
		case !r.isOurs(live) && retired:
			r.warnf(diag.Kept, declaration, "", "%s is left alone, as it is %s", live, r.ownerOf(live))
		case !r.isOurs(live):
		case !retired && r.request.Scope == ReportLeftovers, r.request.Ownership.Transfers.Leave[live.Name]:
			r.plan.Leftovers = append(r.plan.Leftovers, live)
		case r.isOrphan(live) || declaration.Orphan || r.request.Deletion == OrphanUnwanted:
			r.removed[live.Name] = Orphan
		default:
			r.removed[live.Name] = Delete
		}
	}
	r.keepOccupiedPackages()
}

// keepOccupiedPackages spares the packages that hold functions which stay. A forced delete would take
// those functions too.
func (r *run) keepOccupiedPackages() {
	for _, live := range r.live {
		if live.Kind != entity.Package || r.removed[live.Name] != Delete {
			continue
		}
		staying := slices.DeleteFunc(slices.Clone(r.dependentsOf(live)), func(dependent *entity.Live) bool {
			// For a declared function, checkReferences reports that its package would be deleted.
			return dependent.Kind != entity.Function || r.removed[dependent.Name] == Delete || r.declared[dependent.Name] != nil
		})
		if len(staying) > 0 {
			delete(r.removed, live.Name)
			r.plan.Kept = append(r.plan.Kept, live)
			r.warnf(diag.Kept, r.asDeclared(live), "", "%s is kept, as it still holds %s", live, some(staying))
		}
	}
}

// some names the first few entities, and counts the rest.
func some[T fmt.Stringer](entities []T) string {
	const shown = 3
	if len(entities) <= shown {
		return joinNames(entities, ", ")
	}
	return fmt.Sprintf("%s and %d more", joinNames(entities[:shown], ", "), len(entities)-shown)
}

func (r *run) planRemovals() {
	for _, live := range r.live {
		change := &Change{Action: r.removed[live.Name], Live: live}
		switch {
		case r.deletedFirst[live.Name] && r.declared[live.Name] == nil:
			change.Action = Delete
		case change.Action == "":
			continue
		case change.Action == Orphan && live.Mark == nil:
			// There is no mark to drop, and the marks of its children stop naming it.
			continue
		case change.Action == Orphan && !r.fetch(live):
			r.warnf(diag.Kept, &live.Entity, "", "%s stays on the server and keeps its mark, as it cannot be read", live)
			continue
		}
		if change.Action == Delete {
			change.ParentGone = r.parentGone[live.Name]
			r.dropFeeds(change)
		}
		r.changes[live.Name] = change
	}
}

// planDeletedTriggers unregisters the feed of a trigger that was ours and was deleted outside wskctl,
// because the registration outlives the trigger.
func (r *run) planDeletedTriggers() {
	for _, retired := range r.request.Retired {
		wasOurs := r.request.Ownership.PreviouslyOwned || slices.ContainsFunc(r.inventory.Children(retired.Name), r.hasOurMark)
		if retired.Feed != nil && !retired.Orphan && wasOurs && r.state.Entities[retired.Name] == nil {
			r.changes[retired.Name] = &Change{
				Action: Delete, Live: &entity.Live{Entity: *retired}, Reason: "gone already, but its feed may still be registered",
				Operation: Operation{Trigger: TriggerOperation{
					AlreadyDeleted: true, StaleFeeds: []entity.FeedMark{{Name: retired.Feed.Name, MaybeRegistered: true}},
				}},
			}
		}
	}
}

func (r *run) isDeleted(name entity.Name) bool {
	return r.deletedFirst[name] || r.removed[name] == Delete
}

// warnOfBrokenUsers names what will be left pointing at nothing: the server
// lets anything be deleted while in use.
func (r *run) warnOfBrokenUsers() {
	losesFunction := slices.ContainsFunc(r.live, func(live *entity.Live) bool {
		return r.isDeleted(live.Name) && (live.Kind == entity.Function || live.IsBinding())
	})
	for _, user := range r.live {
		if r.declared[user.Name] != nil {
			continue
		}
		// Lists do not show a sequence's components. They are needed even if the sequence is
		// deleted too, to order the deletes.
		if losesFunction && user.IsSequence() {
			r.fetch(user)
		}
		if r.isDeleted(user.Name) {
			continue
		}
		for _, name := range r.liveUses(user) {
			if used := r.state.Entities[name]; r.isDeleted(name) && !r.isRecreated(used) {
				r.warnf(diag.InvalidReference, &user.Entity, "", "%s (%s) uses %s, which is to be deleted", user, r.ownerOf(user), used)
				break
			}
		}
	}
}

func (r *run) isRecreated(live *entity.Live) bool {
	want := r.declared[live.Name]
	return want != nil && want.Kind == live.Kind
}
