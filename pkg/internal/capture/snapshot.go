package capture

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/inventory"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// Snapshot is what the server shows of a namespace, apart from code and feed registrations.
// Its methods are safe for concurrent use, except for Fetch.
type Snapshot struct {
	Namespace string
	Now       time.Time
	Owners    *inventory.Inventory

	client  *openwhisk.Client
	catalog entity.Catalog
	// listed has the rows of the server's lists. Those round numbers to float64, so no value is taken from them.
	listed  map[entity.Name]*entity.Live
	fetched map[entity.Name]*entity.Live
	refused map[entity.Name]error
}

// NewSnapshot starts from a listing, which it does not change.
func NewSnapshot(ctx context.Context, client *openwhisk.Client, state *plan.State, predecessors ...entity.Predecessor) (*Snapshot, error) {
	namespace, err := client.Namespace(ctx)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{
		Namespace: namespace, Now: client.Now(), Owners: inventory.New(state.Entities, predecessors...),
		client: client, catalog: state.Catalog, listed: state.Entities,
		fetched: map[entity.Name]*entity.Live{}, refused: map[entity.Name]error{},
	}
	for name, live := range state.Entities {
		if live.Detail != entity.Listed && !live.Unreadable {
			s.fetched[name] = live
		}
	}
	return s, nil
}

// Needs has the kind of each entity that must be read in full.
type Needs map[entity.Name]entity.Kind

// NeedSource adds the entity that Source names, if there is one.
func (s *Snapshot) NeedSource(needs Needs, live *entity.Live) {
	if source, kind := s.Source(live); !source.IsZero() {
		needs[source] = kind
	}
}

// NeedSecrets adds every entity with secrets, so that KnownSecrets can recognise copies of them.
func (s *Snapshot) NeedSecrets(needs Needs) {
	for _, live := range s.Owners.Entities() {
		if live.Mark != nil && len(live.Mark.Secrets.Names) > 0 {
			needs[live.Name] = live.Kind
		}
	}
}

// Fetch reads the entities that have not been read yet, all at once.
func (s *Snapshot) Fetch(ctx context.Context, needs Needs) error {
	var missing []entity.Name
	for name, kind := range needs {
		// The gateway lists APIs in full.
		if kind != entity.API && s.fetched[name] == nil {
			missing = append(missing, name)
		}
	}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.client.Parallel())
	for _, name := range missing {
		group.Go(func() error {
			live, err := s.client.Get(ctx, needs[name], name)
			mu.Lock()
			defer mu.Unlock()
			if openwhisk.IsInaccessible(err) {
				s.refused[name] = err
				return nil
			}
			if err == nil {
				live.ClockSkew = time.Until(s.client.Now())
				s.fetched[name] = live
			}
			return err
		})
	}
	return group.Wait()
}

// Fetched returns the entity if it has been read in full, and otherwise nil.
func (s *Snapshot) Fetched(name entity.Name) *entity.Live { return s.fetched[name] }

// Refusal returns the error with which the server refused to show an entity to Fetch, or nil.
func (s *Snapshot) Refusal(name entity.Name) error { return s.refused[name] }

// Source returns the entity that is needed to interpret another: the package whose parameters are
// merged into it, or the trigger that has a rule's status.
func (s *Snapshot) Source(live *entity.Live) (entity.Name, entity.Kind) {
	switch {
	case live.IsBinding():
		return live.Binding, entity.Package
	case live.Kind != entity.Rule:
		return live.Name.Parent(), entity.Package
	case s.Has(entity.Trigger, live.Trigger):
		return live.Trigger, entity.Trigger
	default:
		return entity.Name{}, ""
	}
}

// Has reports whether the lists show an entity of that kind and name.
func (s *Snapshot) Has(kind entity.Kind, name entity.Name) bool {
	return s.listed[name] != nil && s.listed[name].Kind == kind
}

// Resolve follows a function's name through a binding in our own namespace.
func (s *Snapshot) Resolve(name entity.Name) entity.Name {
	if pkg := s.listed[name.Parent()]; pkg != nil && pkg.IsBinding() {
		return pkg.Binding.Child(name.Base)
	}
	return name
}
