package plan

import (
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/inventory"
)

// claims decides what right a request has to each entity on the server.
type claims struct {
	declarations
	state     *State
	inventory *inventory.Inventory
	// live lists the entities of the key's namespace, in order.
	live []*entity.Live
}

func newClaims(input declarations, state *State) claims {
	owners := inventory.New(state.Entities, input.request.Ownership.Predecessors...)
	return claims{declarations: input, state: state, inventory: owners, live: owners.Entities()}
}

// claim is a request's right to a live entity.
type claim int

const (
	// refused entities must not be changed.
	refused claim = iota
	// marked entities carry our mark.
	marked
	// markErased entities lost their mark, but another of ours, or a status, says that they had it.
	markErased
	// fromOtherDeployer entities have no mark of ours, but another deployer's for our project.
	fromOtherDeployer
	// adoptable entities are not ours, but the request may take them.
	adoptable
)

func (r *claims) claim(live *entity.Live) claim {
	owner := r.inventory.OwnerOf(live)
	switch {
	case live.Mark == nil && r.request.Ownership.PreviouslyOwned && r.isNamed(live):
		return markErased
	case owner.Source == inventory.FromChildren && r.request.Owner.Owns(owner.Owner):
		return markErased
	case live.Mark == nil:
		return r.claimUnmarked(live, owner)
	case live.Mark.Format > entity.MarkFormat:
		return refused
	case r.request.Owner.Owns(owner.Owner):
		return marked
	case r.isUnnamed(live):
		return r.claimUnnamed(live)
	case r.mayAdoptFrom(owner), r.request.Ownership.Transfers.takes(live):
		return adoptable
	default:
		return refused
	}
}

func (r *claims) claimUnmarked(live *entity.Live, owner inventory.Ownership) claim {
	// Formats of other deployers take over what they declare, unless it has an owner.
	unowned := owner.Source == inventory.Unmanaged || owner.Source == inventory.FromRoutes
	// aio's marks do not say which project wrote an entity, only which package came first in its manifest then.
	unowned = unowned || r.isPredecessor(owner) && owner.Manager == entity.ToolAio
	adoptedByFormat := r.asDeclared(live).Adopt && (unowned || r.sharesUnnamedChildren(live))
	switch {
	case r.isOurPredecessor(owner), r.isRuleOfAioLeftover(live, owner):
		return fromOtherDeployer
	case adoptedByFormat && r.declared[live.Name] == nil:
		// The entity is retired, and was deployed by the tool whose format names it.
		return fromOtherDeployer
	case adoptedByFormat, r.request.Ownership.Adopt, r.mayAdoptFrom(owner):
		return adoptable
	default:
		return refused
	}
}

// sharesUnnamedChildren reports whether a shared request names the parent of
// entities that were deployed without a project name.
func (r *claims) sharesUnnamedChildren(live *entity.Live) bool {
	children := r.inventory.ChildrenOf(live)
	return r.isShared() && len(children) > 0 && children[0].Mark.Unnamed
}

// isPredecessor reports whether the owner is another deployer whose format the manifests are in.
func (r *claims) isPredecessor(owner inventory.Ownership) bool {
	isTool := func(predecessor entity.Predecessor) bool { return predecessor.Tool == owner.Manager }
	return owner.Source == inventory.FromPredecessor && slices.ContainsFunc(r.request.Ownership.Predecessors, isTool)
}

// isOurPredecessor reports whether the owner is the request's project, as another deployer marked it.
func (r *claims) isOurPredecessor(owner inventory.Ownership) bool {
	return owner.Source == inventory.FromPredecessor && slices.ContainsFunc(r.request.Ownership.Predecessors, func(p entity.Predecessor) bool {
		return p.Tool == owner.Manager && p.Knows(owner.Project, r.request.Owner.Project)
	})
}

// isRuleOfAioLeftover reports whether an undeclared rule is on a trigger that aio left behind for the project,
// or leads from a declared trigger to such a function. aio marks no rule, and a prune would break this one.
func (r *claims) isRuleOfAioLeftover(rule *entity.Live, owner inventory.Ownership) bool {
	isLeftover := func(name entity.Name) bool {
		live := r.state.Entities[name]
		if live == nil || r.declared[name] != nil {
			return false
		}
		owner := r.inventory.OwnerOf(live)
		return owner.Manager == entity.ToolAio && r.isOurPredecessor(owner)
	}
	if rule.Kind != entity.Rule || owner.Source != inventory.Unmanaged || r.declared[rule.Name] != nil {
		return false
	}
	return isLeftover(rule.Trigger) || r.declared[rule.Trigger] != nil && isLeftover(rule.Function)
}

// mayAdoptFrom reports whether the request may take entities from another owner.
func (r *claims) mayAdoptFrom(owner inventory.Ownership) bool {
	if owner.Source == inventory.Unmanaged {
		return false
	}
	// A cluster takes a project over from the command line without being told to.
	if owner.Manager == entity.ManagerCLI && owner.Project != "" && owner.Project == r.request.Owner.Project {
		return true
	}
	from := r.request.Ownership.AdoptFrom
	return from != "" && (from == owner.Project || from == owner.Manager && namesOneResource(owner))
}

// namesOneResource reports whether the manager is a resource in a cluster. The
// other managers, such as cli, are shared by many projects.
func namesOneResource(owner inventory.Ownership) bool {
	return owner.Manager != entity.ManagerCLI && !owner.IsOtherDeployer()
}

func (r *claims) hasOurMark(live *entity.Live) bool {
	return live.Mark != nil && live.Mark.Format == entity.MarkFormat && r.request.Owner.Owns(live.Mark.Owner)
}

func (r *claims) isOurs(live *entity.Live) bool {
	claim := r.claim(live)
	return claim == marked || claim == markErased || claim == fromOtherDeployer
}

// isOrphan reports whether an entity of ours must never be deleted.
func (r *claims) isOrphan(live *entity.Live) bool {
	return r.inventory.OwnerOf(live).Orphan && !r.request.IgnoreOrphan
}

func (r *claims) ownerOf(live *entity.Live) string {
	if owner := r.inventory.OwnerOf(live); owner.Source != inventory.Unmanaged {
		return "of " + owner.String()
	}
	return "not managed by wskctl"
}

// parentMark records the entity's package or trigger, if that is ours once the plan is done.
func (r *run) parentMark(want *entity.Entity) entity.ParentMark {
	name := want.Parent()
	if parent := r.declared[name]; parent != nil {
		return entity.ParentMark{Name: name, Orphan: parent.Orphan}
	}
	if live := r.state.Entities[name]; live != nil && r.isOurs(live) && r.removed[name] == "" {
		return entity.ParentMark{Name: name, Orphan: r.isOrphan(live)}
	}
	return entity.ParentMark{}
}

// restoreErasedMarksFirst writes an erased mark again before the plan removes the last child whose
// mark says who owns the entity. A run that is stopped half way then still finds the entity ours.
func (r *run) restoreErasedMarksFirst() {
	if r.request.Ownership.PreviouslyOwned {
		return
	}
	for _, live := range r.live {
		change := r.changes[live.Name]
		if change == nil || change.Action == Orphan || change.Trigger.UnregisterEarly || r.claim(live) != markErased {
			continue
		}
		stays := func(child *entity.Live) bool {
			other := r.changes[child.Name]
			return other == nil || other.Action == Update && other.Mark.Parent.Name == live.Name
		}
		if !slices.ContainsFunc(r.inventory.ChildrenOf(live), stays) {
			r.prepare(change)
		}
	}
}

func (r *run) prepare(change *Change) {
	r.setPendingMark(change)
	r.prepared = append(r.prepared, change.Live.Name)
}

// setPendingMark gives the change a pending mark for the entity as it is now.
func (r *run) setPendingMark(change *Change) {
	live := change.Live
	// The write sends the annotations back, and lists round the numbers in them.
	r.fetch(live)
	mark := entity.Mark{Format: entity.MarkFormat, Entity: live.Name, Orphan: r.isOrphan(live)}
	if live.Mark != nil {
		mark = *live.Mark
	}
	mark.Owner, mark.Unnamed = r.ownerFor(live)
	mark.UID = r.request.UID
	mark.Version = live.Version
	mark.Feeds = r.registeredFeeds(live)
	change.PendingMark = mark.AsPending()
}

// asDeclared returns the entity's declaration, desired or retired, or else the entity itself.
func (r *claims) asDeclared(live *entity.Live) *entity.Entity {
	for _, declared := range []*entity.Entity{r.declared[live.Name], r.retired[live.Name]} {
		if declared != nil && declared.Kind == live.Kind {
			return declared
		}
	}
	return &live.Entity
}

// isNamed reports whether the request declares the entity, as desired or as retired.
func (r *claims) isNamed(live *entity.Live) bool { return r.asDeclared(live) != &live.Entity }
