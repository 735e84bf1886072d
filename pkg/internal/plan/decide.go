package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// decide settles what happens to one desired entity.
func (r *run) decide(want *entity.Entity) {
	live := r.state.Entities[want.Name]
	mark := r.marks[want.Name]
	if want.Kind == entity.API {
		want = r.withKeys(want)
		mark = entity.NewMark(want, r.request.Owner, r.key)
	}
	change := &Change{Desired: want, Live: live, Mark: mark, Limits: want.Limits}
	change.Mark.Owner, change.Mark.Unnamed = r.ownerFor(live)
	change.Mark.Parent = r.parentMark(want)
	switch {
	case live == nil:
		change.Action = Create
		if r.existed[want.Name] || r.request.Remembered {
			change.Drift = "deleted outside wskctl"
		}
		r.planCreation(change)
	case r.claim(live) == refused:
		r.refuse(want, live)
		change.Action = Update
	case r.cleared[want.Name] || needsReplacing(want, live):
		change.Action, change.Reason, change.Stranded = Replace, r.whyReplaced(want, live), r.stranded[live.Name]
		r.planCreation(change)
	case want.Incomplete:
		change.Action = Update
	case r.keepsOthersInputs(want, live), !r.planUpdate(change):
		r.plan.Unchanged++
		return
	}
	r.changes[want.Name] = change
	r.checkAgainstServer(change)
}

func (r *run) planCreation(change *Change) {
	want := change.Desired
	change.Mark.Version = cmp.Or(want.Version, entity.FirstVersion)
	change.Fields = describe(want)
	change.RegisterFeed = want.Feed != nil
	change.ActiveAfterWrite = true
	if change.Live != nil {
		r.dropFeeds(change)
	}
}

// planUpdate reports whether the entity needs writing.
func (r *run) planUpdate(change *Change) bool {
	want, live := change.Desired, change.Live
	change.Action = Update
	if claim := r.claim(live); claim == adoptable || claim == inherited {
		change.Action = Adopt
	}
	change.Mark.Version = cmp.Or(want.Version, entity.NextVersion(live.Version))

	c := comparison{run: r, change: change, want: want, live: live}
	if live.Mark != nil {
		c.was = *live.Mark
	}
	if want.Exec.Code.IsUnbuilt() && c.was.Build == change.Mark.Build {
		// The same build is taken to make the same code.
		change.Mark.Code = c.was.Code
	}
	c.compareListed()
	// The mark vouches for what lists do not show.
	change.KeepExec = live.AsMarked() && !c.was.Pending && c.was.SameSpec(change.Mark) && len(change.Fields) == 0 && !r.request.Refresh
	if !change.KeepExec && want.Kind != entity.Rule {
		c.compareFetched()
	}
	if want.Kind == entity.Rule {
		c.compareLink()
	}
	change.Drift = c.drift()
	if want.Kind == entity.Trigger {
		c.planFeed()
	}
	slices.SortStableFunc(change.Fields, func(a, b Field) int { return cmp.Compare(a.Path, b.Path) })

	if c.markIsCurrent() && len(change.Fields) == 0 && change.Drift == "" && !change.RegisterFeed && len(change.StaleFeeds) == 0 {
		return false
	}
	// The server refuses to keep a deprecated runtime through a write.
	if runtime, _ := r.state.Catalog.Runtime(live.Exec.Runtime); runtime.Deprecated && change.KeepExec {
		change.KeepExec = false
		c.compareText("runtime", live.Exec.Runtime, want.Exec.Runtime)
	}
	change.Reason = cmp.Or(change.Reason, c.reason())
	return true
}

func (c *comparison) markIsCurrent() bool {
	mark := c.change.Mark
	return c.was.SameSpec(mark) && !c.was.Pending && c.was.Version == c.live.Version &&
		c.was.Owner == mark.Owner && c.was.Unnamed == mark.Unnamed && c.was.Parent == mark.Parent && slices.Equal(c.was.Feeds, mark.Feeds)
}

// drift says what happened to the entity that the manifests do not explain.
func (c *comparison) drift() string {
	live, was := c.live, c.was
	switch {
	case c.claim(live) == restored:
		return "recreated, or its mark erased, outside wskctl"
	case live.Mark == nil, was.Pending:
		return ""
	case was.Version != live.Version:
		return fmt.Sprintf("changed outside wskctl: version %s, where we wrote %s", live.Version, was.Version)
	case c.unlinked:
		return "no longer linked to its trigger"
	case c.codeTampered, live.Kind == entity.API && !live.AsMarked(), was.SameSpec(c.change.Mark) && slices.ContainsFunc(c.change.Fields, isDeclared):
		return "changed outside wskctl"
	case !was.SameSpec(c.change.Mark) && !live.AsMarked():
		return "written outside wskctl at " + live.Updated.UTC().Format(time.RFC3339)
	default:
		return ""
	}
}

// isDeclared leaves to their own checks the fields that can differ under one
// manifest: a rebuild may make other code, and a server may have another name.
func isDeclared(field Field) bool { return field.Path != "code" && field.Path != fieldBackend }

func (c *comparison) reason() string {
	change := c.change
	switch tool, project := c.predecessorOf(c.live); {
	case change.Action == Adopt && c.live.Mark == nil && project != "":
		return fmt.Sprintf("taken from %s's project %q", tool, project)
	case change.Action == Adopt && c.live.Mark == nil:
		return "not managed until now"
	case change.Action == Adopt:
		return fmt.Sprint("taken from ", c.was.Owner)
	case c.was.Pending:
		return "finishes an interrupted change"
	case len(change.Fields) > 0 || change.Drift != "":
		return ""
	case c.was.SameSpec(change.Mark):
		return "only its mark changes"
	case c.packageEnvChanges():
		return "restarts it with its package's new env"
	case c.was.Digest == change.Mark.Digest:
		return "a secret changed, or the key did"
	default:
		return "its manifest changed in a way that the server does not show"
	}
}

func (c *comparison) packageEnvChanges() bool {
	pkg := c.state.Entities[c.want.Name.Parent()]
	if pkg == nil || c.want.IsSequence() {
		return false
	}
	probe := comparison{run: c.run, change: &Change{}}
	probe.compareValues(pathed(c.want.PackageEnv), pathed(pkg.Parameters), exactly)
	return slices.ContainsFunc(probe.change.Fields, func(f Field) bool { return strings.HasPrefix(f.Path, entity.FieldEnv) })
}
