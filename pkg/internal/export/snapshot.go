package export

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/capture"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

// snapshot is the namespace that is exported.
type snapshot struct {
	*capture.Snapshot
	client *openwhisk.Client
	// entities are the rows of the server's lists, by kind and then by name. Lists round numbers to
	// float64, so no value is exported from them.
	entities []*entity.Live
	// gatewayFailure is why the APIs are missing, on a server that has a gateway.
	gatewayFailure error
}

func takeSnapshot(ctx context.Context, client *openwhisk.Client, predecessors []entity.Predecessor) (*snapshot, error) {
	state, err := engine.New(client).List(ctx, map[entity.Kind]int{entity.API: 0}, nil)
	if err != nil {
		return nil, err
	}
	if errors.Is(state.GatewayFailure, openwhisk.ErrTransient) {
		return nil, state.GatewayFailure
	}
	captured, err := capture.NewSnapshot(ctx, client, state, predecessors...)
	if err != nil {
		return nil, err
	}
	return &snapshot{Snapshot: captured, client: client, entities: captured.Owners.Entities(), gatewayFailure: state.GatewayFailure}, nil
}

// project returns the name of the project that owns the entity, or is empty if none does.
func (s *snapshot) project(live *entity.Live) string { return s.Owners.OwnerOf(live).Project }

// choose returns the entities to export, in order.
func (s *snapshot) choose(project string, only []string) ([]*entity.Live, error) {
	chosen := slices.Clone(s.entities)
	place := "the namespace " + s.Namespace
	if len(chosen) == 0 {
		return nil, diag.Advise(fmt.Errorf("%s is empty, so there is nothing to export", place), "check the host and the key")
	}
	if project != "" {
		byProject := map[string][]*entity.Live{}
		for _, live := range chosen {
			byProject[s.project(live)] = append(byProject[s.project(live)], live)
		}
		chosen = byProject[project]
		if len(chosen) == 0 {
			suggestion := diag.Suggest(project, maps.Keys(byProject))
			return nil, diag.Advise(fmt.Errorf("%s has no project %q%s", place, project, suggestion), "correct its name")
		}
		place = fmt.Sprintf("the project %q", project)
	}
	if len(only) == 0 {
		return chosen, nil
	}
	return s.chooseNamed(chosen, only, place)
}

// chooseNamed narrows a choice to the named entities. An unknown name is reported as not being in place.
func (s *snapshot) chooseNamed(from []*entity.Live, only []string, place string) ([]*entity.Live, error) {
	var names []string
	for _, live := range from {
		names = append(names, live.Name.String())
	}
	named := map[entity.Name]bool{}
	var errs []error
	for _, text := range only {
		// An invalid name parses as the zero name, which no entity has.
		name, _ := entity.ParseName(entity.Function, text)
		if api := (entity.Name{Base: text}); s.Has(entity.API, api) {
			name = api
		}
		name = name.In(s.Namespace)
		if !slices.Contains(names, name.String()) {
			errs = append(errs, fmt.Errorf("%q is not in %s%s", text, place, diag.Suggest(text, slices.Values(names))))
		}
		named[name] = true
	}
	if len(errs) > 0 {
		return nil, diag.Advise(errors.Join(errs...), "give an OpenWhisk name, such as package/function")
	}
	return slices.DeleteFunc(from, func(live *entity.Live) bool { return !named[live.Name] }), nil
}

// fetchRelated reads the chosen entities except functions, which are read later with their code. It
// also reads what they inherit from, and every entity with secrets, since they may hold copies.
func (s *snapshot) fetchRelated(ctx context.Context, chosen []*entity.Live) error {
	needs := capture.Needs{}
	s.NeedSecrets(needs)
	for _, live := range chosen {
		if live.Kind != entity.Function {
			needs[live.Name] = live.Kind
		}
		s.NeedSource(needs, live)
	}
	return s.Fetch(ctx, needs)
}

// skipUnreadable leaves an item out, and returns true, if the server does not show enough to export it.
func (s *snapshot) skipUnreadable(it *item) bool {
	live := it.live
	source, kind := s.Source(live)
	switch {
	case live.Mark != nil && live.Mark.Format > entity.MarkFormat:
		it.skipf("a newer wskctl wrote it, so its secrets cannot be identified").Advisef("upgrade wskctl")
	case s.Refusal(source) != nil:
		it.skipf("its %s %s is gone or cannot be read", kind.Noun(), source).Advisef("restore that, or declare this by hand")
	case s.Refusal(live.Name) != nil:
		it.skipRefused(s.Refusal(live.Name))
	default:
		return false
	}
	return true
}

func (it *item) skipRefused(err error) {
	it.skipf("the server lists it, but does not show it (%v)", err).Advisef("declare it by hand")
}

// checkReferences reports the entities that the files need and do not declare.
func (s *snapshot) checkReferences(items []*item) {
	declared := map[entity.Name]bool{}
	for _, it := range items {
		declared[it.want.Name] = true
	}
	for _, it := range items {
		for _, ref := range it.want.References() {
			name := s.Resolve(ref.Name)
			switch {
			case name.IsForeign():
			case !s.Has(ref.Kind, name):
				it.warnf("its %s %s does not exist, so it cannot be deployed", ref.Kind.Noun(), ref.Name).
					Advisef("restore that, or remove this")
			case !declared[name]:
				it.notef("needs the %s %s, which is not in this export", ref.Kind.Noun(), name)
			}
		}
	}
}
