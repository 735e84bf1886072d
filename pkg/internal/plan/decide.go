package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/inventory"
)

// DriftDeleted is the Drift of a change that creates an entity again.
const DriftDeleted = "deleted outside wskctl"

// decide plans what happens to one desired entity.
func (r *run) decide(want *entity.Entity) {
	live := r.state.Entities[want.Name]
	mark := r.marks[want.Name]
	if want.Kind == entity.API {
		want = r.withPasswords(want)
		mark = entity.NewMark(want, r.request.Owner, r.key)
	}
	if live != nil && live.Kind == want.Kind {
		want = r.keepDisabled(r.keepCodeWithheld(want, live), live)
	}
	change := &Change{Desired: want, Live: live, Operation: Operation{Mark: mark}}
	change.Mark.Owner, change.Mark.Unnamed = r.ownerFor(live)
	change.Mark.Commit = r.request.Commit
	change.Mark.UID = r.request.UID
	change.Mark.Parent = r.parentMark(want)
	change.Mark.RecordBuild(want, live)
	switch {
	case live == nil:
		change.Action = Create
		if r.existed[want.Name] || r.request.Ownership.PreviouslyOwned {
			change.Drift = DriftDeleted
		}
		r.planCreation(change)
	case r.claim(live) == refused:
		r.refuse(want, live)
		change.Action = Update
	case r.deletedFirst[want.Name] || needsReplacing(want, live):
		change.Action = Replace
		change.Reason = r.whyReplaced(want, live)
		change.ParentGone = r.parentGone[live.Name]
		r.planCreation(change)
	case want.Incomplete:
		change.Action = Update
	case r.keepsSharedParameters(want, live):
		r.plan.Unchanged++
		return
	default:
		needsWrite := r.planUpdate(change)
		if !needsWrite {
			r.plan.Unchanged++
			return
		}
	}
	r.changes[want.Name] = change
	r.checkAgainstServer(change)
}

func (r *run) planCreation(change *Change) {
	want := change.Desired
	change.Mark.Version = cmp.Or(want.Version, entity.FirstVersion)
	change.Fields = describe(want)
	change.Function.Limits = want.Limits
	change.Trigger.RegisterFeed = want.Feed != nil
	change.Rule.ActiveAfterWrite = true
	if change.Live != nil {
		r.dropFeeds(change)
	}
}

// planUpdate fills in the change to an entity that exists, and reports whether it needs a write.
func (r *run) planUpdate(change *Change) bool {
	want := change.Desired
	live := change.Live
	change.Action = Update
	if claim := r.claim(live); claim == adoptable || claim == fromOtherDeployer {
		change.Action = Adopt
	}
	change.Mark.Version = cmp.Or(want.Version, entity.NextVersion(live.Version))

	c := comparison{r, diff{server: r.state, compareAll: r.request.Refresh == CompareAll, change: change, want: want, live: live}}
	if live.Mark != nil {
		c.was = *live.Mark
	}
	if want.Exec.Code.IsUnbuilt() && c.was.Build == change.Mark.Build {
		// The same build is taken to make the same code.
		change.Mark.Code = c.was.Code
	}
	c.compareListed()
	// If the mark is intact and current, it is trusted for the fields that lists do not show.
	change.Function.KeepExec = live.MatchesMark() && !c.was.Pending && c.was.SameSpec(change.Mark) && len(change.Fields) == 0 && !c.compareAll
	if want.Kind == entity.Rule {
		trigger := r.find(entity.Trigger, live.Trigger)
		if trigger != nil && trigger.Kind == entity.Trigger {
			r.fetch(trigger)
		}
		c.compareLink(trigger)
	} else if !change.Function.KeepExec {
		c.compareFetched()
	}
	// Several keys may deploy one project, and each signs secrets differently.
	signed := change.Mark.Secrets
	if c.secretsAreInPlace() {
		change.Mark.Secrets = c.was.Secrets
	}
	change.Drift = c.drift()
	if want.Kind == entity.Trigger {
		c.planFeed()
	}
	c.sortFields()

	changesFeeds := change.Trigger.RegisterFeed || len(change.Trigger.StaleFeeds) > 0
	if c.markIsCurrent() && len(change.Fields) == 0 && change.Drift == "" && !changesFeeds {
		return false
	}
	// The server refuses to keep a deprecated runtime through a write.
	if runtime, _ := r.state.Catalog.Runtime(live.Exec.Runtime); runtime.Deprecated && change.Function.KeepExec {
		change.Function.KeepExec = false
		c.compareText("runtime", live.Exec.Runtime, want.Exec.Runtime)
	}
	c.mentionEncryptedParameters()
	change.Reason = cmp.Or(change.Reason, c.reason())
	change.Mark.Secrets = signed
	return true
}

// secretsAreInPlace reports whether the server shows every secret with its
// desired value, although the mark's HMAC differs. A trigger's feed has an HMAC
// of its own.
func (c *comparison) secretsAreInPlace() bool {
	live := c.live
	mark := c.change.Mark
	if c.was.Digest != mark.Digest || c.was.SameSpec(mark) || !slices.Equal(c.was.Secrets.Names, mark.Secrets.Names) {
		return false
	}
	if !live.MatchesMark() || c.was.Pending || live.Detail == entity.Listed || len(c.change.Fields) > 0 {
		return false
	}
	for name, value := range c.want.Parameters {
		if value.Secret && live.Parameters[name].IsEncrypted() {
			return false
		}
	}
	return c.packageSecretsAreInPlace()
}

// packageSecretsAreInPlace reports whether a function was restarted after its
// package got the secret environment variables that it should have.
func (c *comparison) packageSecretsAreInPlace() bool {
	pkg := c.state.Entities[c.want.Name.Parent()]
	for name, value := range c.want.PackageEnv {
		if !value.Secret {
			continue
		}
		if pkg == nil || pkg.Parameters[name].JSON != value.JSON || !c.live.Updated.After(pkg.Updated) {
			return false
		}
	}
	return true
}

func (c *diff) markIsCurrent() bool {
	mark := c.change.Mark
	return c.was.SameSpec(mark) && !c.was.Pending && c.was.Version == c.live.Version &&
		c.was.Owner == mark.Owner && c.was.Unnamed == mark.Unnamed && c.was.Parent == mark.Parent && slices.Equal(c.was.Feeds, mark.Feeds)
}

// drift says what happened to the entity that the manifests do not explain.
func (c *comparison) drift() string {
	live := c.live
	was := c.was
	listed := c.inventory.DriftOf(live)
	switch {
	case c.claim(live) == markErased:
		return "recreated, or its mark erased, outside wskctl"
	case live.Mark == nil, was.Pending:
		return ""
	case listed == inventory.VersionChanged:
		return fmt.Sprintf("changed outside wskctl: version %s, where we wrote %s", live.Version, was.Version)
	case c.unlinked:
		return "no longer linked to its trigger"
	case c.codeTampered, live.Kind == entity.API && listed == inventory.Rewritten,
		was.SameSpec(c.change.Mark) && slices.ContainsFunc(c.change.Fields, isDeclared):
		return "changed outside wskctl"
	case !was.SameSpec(c.change.Mark) && listed == inventory.Rewritten:
		return "written outside wskctl at " + live.Updated.UTC().Format(time.RFC3339)
	default:
		return ""
	}
}

// isDeclared reports whether the manifest alone decides a field's value. That is not so for code,
// which a rebuild may change, or for an API's backend, as a server may have several names.
func isDeclared(field Field) bool { return field.Path != "code" && field.Path != fieldBackend }

// isCertain is false for a plain value that may be the same as the ciphertext that it replaces.
func isCertain(field Field) bool { return field.Old != maskedCiphertext || field.OverwritesSecret }

func (c *comparison) reason() string {
	change := c.change
	owner := c.inventory.OwnerOf(c.live)
	switch {
	case change.Action == Adopt && owner.Source == inventory.Unmanaged:
		return "not managed until now"
	case change.Action == Adopt:
		return "taken from " + owner.String()
	case c.was.Pending:
		return "finishes an interrupted change"
	case slices.ContainsFunc(change.Fields, isCertain) || change.Drift != "":
		return ""
	case c.was.SameSpec(change.Mark):
		return "only its mark changes"
	case c.packageEnvChanges():
		return "restarts it with its package's new env"
	case c.was.Digest == change.Mark.Digest:
		return "a secret that the server does not show changed, or the key did"
	case c.was.Build != change.Mark.Build && c.was.Build != "" && change.Mark.Build != "":
		return "the command or the inputs of its build changed, and it made the same code"
	case len(change.Fields) > 0:
		return ""
	default:
		return "its manifest changed in a way that the server does not show"
	}
}

func (c *comparison) packageEnvChanges() bool {
	pkg := c.state.Entities[c.want.Name.Parent()]
	if pkg == nil || c.want.IsSequence() {
		return false
	}
	probe := diff{change: &Change{}}
	probe.compareValues(byFieldPath(c.want.PackageEnv), byFieldPath(pkg.Parameters), exactly)
	return slices.ContainsFunc(probe.change.Fields, func(f Field) bool { return strings.HasPrefix(f.Path, entity.FieldEnv) })
}
