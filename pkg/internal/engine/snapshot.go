package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/capture"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// versions has the known versions of each entity by its name, the newest first.
type versions map[string][]release.Entry

func newVersions(entries []release.Entry) versions {
	known := versions{}
	for _, entry := range entries {
		known[entry.Name] = append(known[entry.Name], entry)
	}
	return known
}

// of returns the version that a live entity's mark was written for.
func (v versions) of(live *entity.Live) (release.Entry, bool) {
	if live == nil {
		return release.Entry{}, false
	}
	for _, entry := range v[live.Name.String()] {
		if entry.Describes(live.Mark) && entry.Kind == string(live.Kind) {
			return entry, true
		}
	}
	return release.Entry{}, false
}

// capturer reads live entities back as desired ones, and each only once.
type capturer struct {
	client *openwhisk.Client
	state  *plan.State
	// changes are those of a plan that has not been applied yet, if there is one.
	changes map[entity.Name]*plan.Change
	results map[entity.Name]capture.Result
}

func newCapturer(client *openwhisk.Client, state *plan.State, changes map[entity.Name]*plan.Change) *capturer {
	return &capturer{client: client, state: state, changes: changes, results: map[entity.Name]capture.Result{}}
}

// read adds the entities to the results.
func (c *capturer) read(ctx context.Context, lives []*entity.Live) error {
	lives = slices.DeleteFunc(slices.Clone(lives), func(live *entity.Live) bool {
		_, isRead := c.results[live.Name]
		return isRead
	})
	if len(lives) == 0 {
		return nil
	}
	results, err := capture.Entities(ctx, c.client, c.state, lives)
	for i, result := range results {
		if change := c.changes[lives[i].Name]; result.Entity != nil && change != nil && keepsRegistration(change) {
			// The feed need not tell what the manifests do.
			result.Entity.Feed = change.Desired.Feed
			result.FeedProblem = nil
		}
		c.results[lives[i].Name] = result
	}
	return err
}

// keepsRegistration reports whether a change leaves a trigger registered with the feed that it declares.
func keepsRegistration(change *plan.Change) bool {
	return change.Desired != nil && change.Desired.Feed != nil && !change.Trigger.RegisterFeed && len(change.Trigger.StaleFeeds) == 0
}

// snapshot returns an entry for each live entity. It takes a known version if
// the mark names one, and asks the server only for the rest.
func (c *capturer) snapshot(ctx context.Context, lives []*entity.Live, known versions) ([]release.Entry, error) {
	unknown := slices.DeleteFunc(slices.Clone(lives), func(live *entity.Live) bool {
		_, found := known.of(live)
		return found
	})
	if err := c.read(ctx, unknown); err != nil {
		return nil, err
	}
	var entries []release.Entry
	for _, live := range lives {
		entry, found := known.of(live)
		if !found {
			entry, found = c.entry(live)
		}
		if found {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// entry returns the entry for an entity that has been read, unless it was gone.
func (c *capturer) entry(live *entity.Live) (release.Entry, bool) {
	result := c.results[live.Name]
	entry := release.NewEntry(cmp.Or(result.Entity, &entity.Entity{Kind: live.Kind, Name: live.Name, Unsupported: true}), live.Mark)
	if problem := cmp.Or(result.Problem, result.FeedProblem); problem != nil {
		entry.Problem = problem.Error()
	}
	return entry, result.Entity != nil || entry.Problem != ""
}

// declaredEntries returns the desired entities that are the project's once the plan is applied.
func (p *Plan) declaredEntries() []release.Entry {
	changes := p.changesByName()
	var entries []release.Entry
	for _, want := range p.fitted {
		want = want.In(p.Namespace)
		live := p.state.Entities[want.Name]
		var mark *entity.Mark
		if change := changes[want.Name]; change != nil {
			mark = &change.Mark
		} else if live != nil && !slices.Contains(p.Unsupported, want.Name) {
			mark = live.Mark
		}
		if mark == nil || !p.Owner.Owns(mark.Owner) {
			continue
		}
		entry := release.NewEntry(want, mark)
		if code := entry.Code; code != nil {
			// A build that did not have to run is known only by the mark.
			code.Digest = mark.Code
			code.Build = mark.Build
			code.Built = mark.Built
			code.Binary = code.Binary || want.Exec.Code.IsUnbuilt() && live.Exec.Code.Binary
		}
		entries = append(entries, entry)
	}
	return entries
}

// liveEntities returns the entities on the server when the plan was made, with the APIs even if it did not need them.
func (p *Plan) liveEntities() map[entity.Name]*entity.Live {
	entities := maps.Clone(p.state.Entities)
	for _, api := range p.request.history.apis {
		entities[api.Name] = api
	}
	return entities
}

// takenOver returns the entities that the plan changes or deletes although they are not the project's yet.
func (p *Plan) takenOver(ours []*entity.Live) []*entity.Live {
	isOurs := make(map[entity.Name]bool, len(ours))
	for _, live := range ours {
		isOurs[live.Name] = true
	}
	var lives []*entity.Live
	for _, change := range p.Changes {
		if change.Live != nil && !isOurs[change.Live.Name] && !change.Trigger.AlreadyDeleted {
			lives = append(lives, change.Live)
		}
	}
	return lives
}

// listChanges returns the changes as a record has them. Without results, they are as planned.
func listChanges(changes []*plan.Change, results []plan.Result) []release.Change {
	listed := make([]release.Change, len(changes))
	for i, change := range changes {
		subject := change.Subject()
		listed[i] = release.Change{Action: string(change.Action), Kind: subject.Kind, Name: subject.Name.String()}
		if results != nil && results[i].Status != plan.Done {
			listed[i].Status = string(results[i].Status)
		}
		if change.Creates() {
			continue
		}
		for _, field := range change.Fields {
			listed[i].Fields = append(listed[i].Fields, field.Path)
		}
	}
	return listed
}
