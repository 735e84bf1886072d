package plan

import (
	"fmt"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// claim is our right to a live entity.
type claim int

const (
	refused claim = iota
	// marked entities carry our mark.
	marked
	// restored entities lost their mark, but another of ours, or a status, says that they had it.
	restored
	// inherited entities have no mark of ours, but another deployer's for our project.
	inherited
	// adoptable entities are not ours, but the request may take them.
	adoptable
)

func (r *run) claim(live *entity.Live) claim {
	owner, mark := r.request.Owner, live.Mark
	switch {
	case mark == nil && (len(r.witnessesOf(live)) > 0 || r.request.Remembered && r.asDeclared(live) != &live.Entity):
		return restored
	case mark != nil && mark.Format > entity.MarkFormat:
		return refused
	case mark == nil:
		return r.claimUnmarked(live)
	case owner.Owns(mark.Owner):
		return marked
	case r.isUnnamed(live):
		return r.claimUnnamed(live)
	case mark.Project == "":
		return refused
	case mark.Project == r.request.AdoptFrom,
		mark.Manager == entity.ManagerCLI && mark.Project == owner.Project: // a cluster takes over from a laptop
		return adoptable
	default:
		return refused
	}
}

func (r *run) claimUnmarked(live *entity.Live) claim {
	_, project := r.predecessorOf(live)
	switch named := r.asDeclared(live).Terms.Adopt; {
	case project != "" && project == r.request.Owner.Project:
		return inherited
	case named && project == "" && r.declared[live.Name] == nil:
		return inherited // it is retired, and was deployed by the tool whose format names it
	case r.request.Adopt, named && project == "", project != "" && project == r.request.AdoptFrom:
		return adoptable
	default:
		return refused
	}
}

// predecessorOf returns the other deployer that has marked an entity, and for which project.
func (r *run) predecessorOf(live *entity.Live) (tool, project string) {
	for _, predecessor := range r.request.Predecessors {
		if project, ok := predecessor.Project(&live.Entity); ok {
			return predecessor.Tool, project
		}
	}
	return "", ""
}

func (r *run) hasOurMark(live *entity.Live) bool {
	return live.Mark != nil && live.Mark.Format == entity.MarkFormat && r.request.Owner.Owns(live.Mark.Owner)
}

func (r *run) isOurs(live *entity.Live) bool {
	claim := r.claim(live)
	return claim == marked || claim == restored || claim == inherited
}

func (r *run) witnessesOf(live *entity.Live) []*entity.Live {
	return slices.DeleteFunc(slices.Clone(r.witnesses[live.Name]), func(witness *entity.Live) bool {
		return witness.Kind == entity.Function && (live.Kind != entity.Package || live.IsBinding()) ||
			witness.Kind == entity.Rule && live.Kind != entity.Trigger
	})
}

// isOrphan reports whether an entity of ours must never be deleted.
func (r *run) isOrphan(live *entity.Live) bool {
	if live.Mark != nil {
		return live.Mark.Orphan
	}
	return slices.ContainsFunc(r.witnessesOf(live), func(witness *entity.Live) bool { return witness.Mark.Parent.Orphan })
}

// refuse says who owns the name that want needs.
func (r *run) refuse(want *entity.Entity, live *entity.Live) {
	tool, project := r.predecessorOf(live)
	switch mark := live.Mark; {
	case mark == nil && project != "":
		r.blockf(entity.Conflict, want, "", "%s belongs to %s's project %q; if that is this project, give it that name with %s, else take it over with %s %[3]q",
			live, tool, project, r.option("--name", "the label wskctl.dev/project"), r.option("--adopt-from", "adoptFrom:"))
	case mark == nil:
		r.blockf(entity.Conflict, want, "", "%s exists on the server and wskctl does not manage it; take it over with %s, or choose another name",
			live, r.option("--adopt", "adopt: true"))
	case mark.Format > entity.MarkFormat:
		r.refuseNewerFormat(want, live)
	case mark.Project == "":
		r.blockf(entity.Conflict, want, "", "%s belongs to %s; remove it there, or choose another name", live, mark.Owner)
	default:
		r.blockf(entity.Conflict, want, "", "%s belongs to %s; take it over with %s %q, or choose another name",
			live, mark.Owner, r.option("--adopt-from", "adoptFrom:"), mark.Project)
	}
}

func (r *run) refuseNewerFormat(at *entity.Entity, live *entity.Live) {
	r.blockf(entity.Conflict, at, "", "%s was written by a newer wskctl (mark format %d; this one reads %d); upgrade wskctl", live, live.Mark.Format, entity.MarkFormat)
}

func (r *run) ownerOf(live *entity.Live) string {
	switch tool, project := r.predecessorOf(live); {
	case live.Mark != nil:
		return fmt.Sprint("of ", live.Mark.Owner)
	case project != "":
		return fmt.Sprintf("of %s's project %q", tool, project)
	default:
		return "not managed by wskctl"
	}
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

// holdRestored has a lost mark written first where the plan does away with all
// its witnesses, so that a run stopped half way still finds the entity ours.
func (r *run) holdRestored() {
	for _, live := range r.live {
		change := r.changes[live.Name]
		if change == nil || change.Action == Orphan || change.DetachEarly || r.claim(live) != restored || r.request.Remembered {
			continue
		}
		stays := func(witness *entity.Live) bool {
			other := r.changes[witness.Name]
			return other == nil || other.Action == Update && other.Mark.Parent.Name == live.Name
		}
		if !slices.ContainsFunc(r.witnessesOf(live), stays) {
			r.prepare(change)
		}
	}
}

func (r *run) prepare(change *Change) {
	r.hold(change)
	r.prepared = append(r.prepared, change.Live.Name)
}

// hold gives the change a pending mark for the entity as it is.
func (r *run) hold(change *Change) {
	live := change.Live
	// Annotations go back as they are, and listed ones have lost precision.
	r.fetch(live)
	mark := entity.Mark{Format: entity.MarkFormat, Entity: live.Name, Orphan: r.isOrphan(live)}
	if live.Mark != nil {
		mark = *live.Mark
	}
	mark.Owner, mark.Unnamed = r.ownerFor(live)
	mark.Version, mark.Feeds = live.Version, r.registeredFeeds(live)
	change.Holding = mark.AsPending()
}
