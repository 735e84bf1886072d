// Package capture turns live entities into the desired entities that would bring them back.
//
// Entities does that for releases and rollbacks. Package export takes the same steps one by one, through a
// Snapshot. The package writes nothing to the server.
package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// Result is one captured entity. Its problems are sentences about "it", and hold no secret.
type Result struct {
	// Entity holds every value, and flags as secret those that no intact mark shows to be plain. Its code is
	// only described, and has no Write. It is nil if the entity cannot be read (then Problem is set) or is gone.
	Entity *entity.Entity
	// Problem says why the entity could not be written back as it is.
	Problem error
	// FeedProblem says why its feed could not be registered again as it is. The feed is then Incomplete.
	FeedProblem error
}

// Entities captures the entities, and returns a result for each, in their order. It reads what the state
// lacks, and does not change it. That takes one round trip, and a second if a feed must be asked or code has no intact mark.
func Entities(ctx context.Context, client *openwhisk.Client, state *plan.State, lives []*entity.Live) ([]Result, error) {
	s, err := NewSnapshot(ctx, client, state)
	if err != nil {
		return nil, err
	}
	if err := s.Fetch(ctx, s.needsOf(lives)); err != nil {
		return nil, err
	}
	results := make([]Result, len(lives))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(client.Parallel())
	for i, live := range lives {
		group.Go(func() (err error) {
			results[i], err = s.capture(ctx, live)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return results, nil
}

// needsOf lists the entities, and all that is needed to interpret them.
func (s *Snapshot) needsOf(lives []*entity.Live) Needs {
	needs := Needs{}
	for _, live := range lives {
		needs[live.Name] = live.Kind
		s.NeedSource(needs, live)
		if live.Kind == entity.API && !live.IsIntact() && live.API.NeedsSwagger() {
			s.NeedSecrets(needs)
		}
		if live.Feed == nil {
			continue
		}
		needs[live.Feed.Name] = entity.Function
		if binding := s.listed[live.Feed.Name.Parent()]; binding != nil && binding.IsBinding() {
			needs[binding.Name] = entity.Package
			s.NeedSource(needs, binding)
		}
	}
	return needs
}

func (s *Snapshot) capture(ctx context.Context, listed *entity.Live) (Result, error) {
	if err := s.refused[listed.Name]; err != nil {
		return unreadable(listed, err), nil
	}
	live := cmp.Or(s.fetched[listed.Name], listed) // APIs are not fetched.
	guess := s.Guess(live)
	var result Result
	switch {
	case live.Kind == entity.API:
		return s.captureAPI(live, guess), nil
	case live.Kind == entity.Function:
		code, err := s.captureCode(ctx, live)
		switch {
		case errors.Is(err, ErrCodeWithheld):
			result.Problem = err
		case openwhisk.IsInaccessible(err):
			return unreadable(listed, err), nil
		case err != nil:
			return Result{}, err
		}
		guess.Exec.Code = code
		if code != nil && live.Mark != nil && live.Mark.Code == code.Digest {
			guess.Origin.Code = live.Mark.File
		}
	case live.Feed != nil:
		registered, err := s.captureFeed(ctx, live)
		if err != nil {
			return Result{}, err
		}
		guess.Feed = registered.feed
		guess.Feed.Incomplete = registered.problem != nil
		result.FeedProblem = registered.problem
	}
	result.Entity = s.captureValues(live, guess)
	if runtime := result.Entity.Exec.Runtime; live.Kind == entity.Function && !s.offersRuntime(runtime) {
		result.Problem = errors.Join(result.Problem, fmt.Errorf("the server no longer takes its runtime %s", runtime))
	}
	return result, nil
}

// unreadable returns the result for an entity that the server refused to show.
func unreadable(listed *entity.Live, err error) Result {
	// A binding that has lost its target is answered for as if it were gone itself.
	isGone := (errors.Is(err, openwhisk.ErrNotFound) || errors.Is(err, openwhisk.ErrForbidden)) && !listed.IsBinding()
	if isGone {
		return Result{}
	}
	return Result{Problem: fmt.Errorf("the server lists it, but does not show it: %w", err)}
}

// captureValues settles which values are the entity's own and which are secret, and keeps what its mark says of them.
func (s *Snapshot) captureValues(live *entity.Live, guess *entity.Entity) *entity.Entity {
	// What is published already is no more exposed by writing it back.
	guess.PublishSecrets = live.Publish
	var confirmed *entity.Entity
	if live.IsIntact() {
		confirmed = s.Confirm(live, guess)
	}
	e := cmp.Or(confirmed, guess)
	if s.offersRuntime(live.Exec.Runtime) {
		// The server's default may have moved since it resolved one for this function.
		e.Exec.Runtime = live.Exec.Runtime
	}
	source, _ := s.Source(live)
	if pkg := s.fetched[source]; confirmed == nil && live.Kind == entity.Function && pkg != nil {
		e.Inherit(s.captureValues(pkg, s.Guess(pkg)))
	}

	// Without the source, its secrets cannot be told from the entity's own values.
	if confirmed == nil && (!live.IsIntact() || s.refused[source] != nil) {
		flagSecret(e.Parameters, IsBlank)
		flagSecret(e.Annotations, isHarmless)
		if e.Feed != nil {
			flagSecret(e.Feed.Parameters, IsBlank)
		}
		return e
	}
	if confirmed != nil || !s.mayHideOwnParameter(live, e.Parameters) {
		mark := live.Mark
		e.Recorded = &entity.Recorded{Digest: mark.Digest, Limits: mark.Limits, Secrets: &mark.Secrets, Feed: registrationOf(live)}
	}
	return e
}

// mayHideOwnParameter reports whether a parameter that seems inherited may be the entity's own, with the same value.
// The mark's digest would then vouch for a parameter that is lost.
func (s *Snapshot) mayHideOwnParameter(live *entity.Live, own entity.Values) bool {
	// A server that encrypts does so to all of an entity's parameters, and never twice in the same way.
	inherited := s.inheritedBy(live)
	return !hasCiphertext(own) && slices.ContainsFunc(inherited.Keys(), func(name string) bool { return !inherited[name].IsEncrypted() })
}

// captureAPI keeps what a deploy could not take from the API's functions.
func (s *Snapshot) captureAPI(live *entity.Live, api *entity.Entity) Result {
	for i, route := range live.Routes() {
		if route.Function.IsZero() {
			api.API.Routes[i].Key = route.Key
		}
	}
	if live.IsIntact() || !api.API.NeedsSwagger() {
		return Result{Entity: api}
	}
	result := Result{Entity: api}
	if places := s.KnownSecrets().BlankOut(api.API); len(places) > 0 {
		result.Problem = fmt.Errorf("its Swagger document holds a secret in %s", strings.Join(places, ", "))
	}
	return result
}
