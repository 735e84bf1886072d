// Package observe reads from a server the state that a plan needs. It writes nothing.
package observe

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// FreshFor is how long what was read can be relied on without another look.
const FreshFor = 3 * time.Second

// Listing reads a whole namespace in the background. It has two stages, so that
// it can start before the project is loaded: Start sends the requests that every
// plan needs, and Extend those that depend on the project. The requests of both
// overlap, so planning an unchanged project takes one round trip.
type Listing struct {
	// Started is the time of the first request.
	Started time.Time
	// Namespace and Catalog wait for their own answers only.
	Namespace func() (string, error)
	Catalog   func() (entity.Catalog, error)
	// Cancel stops the requests under way. It must be called once the listing is no longer needed.
	Cancel context.CancelCauseFunc

	client *openwhisk.Client
	group  *errgroup.Group
	// expected is set by Extend, which then closes extended.
	expected map[entity.Kind]int
	extended chan struct{}

	ctx context.Context

	lists      [][]*entity.Live
	apis       []*entity.Live
	gatewayErr error
	// reading counts the calls of ReadAhead that are under way, and fetched has their entities by read.
	reading sync.WaitGroup
	fetched sync.Map
}

// Start asks for the namespace, the catalog, and the first page of each list.
func Start(ctx context.Context, client *openwhisk.Client) *Listing {
	ctx, cancel := context.WithCancelCause(ctx)
	group, groupCtx := errgroup.WithContext(ctx)
	l := &Listing{
		Started: time.Now(), Cancel: cancel,
		// Another request's failure does not cancel this one, whose error names a wrong setting best.
		Namespace: inBackground(group, func() (string, error) { return client.Namespace(ctx) }),
		Catalog:   inBackground(group, func() (entity.Catalog, error) { return client.Catalog(groupCtx) }),
		client:    client, group: group, ctx: ctx,
		extended: make(chan struct{}), lists: make([][]*entity.Live, len(entity.Collections())),
	}
	for i, kind := range entity.Collections() {
		group.Go(func() (err error) {
			l.lists[i], err = client.ListAhead(groupCtx, kind, func() int {
				select {
				case <-l.extended:
					return l.expected[kind]
				case <-groupCtx.Done():
					return 0
				}
			})
			return err
		})
	}
	return l
}

// inBackground starts read in the group, and returns a function that waits for its result.
func inBackground[T any](group *errgroup.Group, read func() (T, error)) func() (T, error) {
	var value T
	var err error
	done := make(chan struct{})
	group.Go(func() error {
		defer close(done)
		value, err = read()
		return err
	})
	return func() (T, error) {
		<-done
		return value, err
	}
}

// IsStale reports whether the listing is too old to plan with, or was cancelled.
func (l *Listing) IsStale() bool { return time.Since(l.Started) > FreshFor || l.ctx.Err() != nil }

// Extend asks for the further pages that so many entities of each kind would
// fill, and for the reads. It asks the gateway only if expected has the kind API.
// It must be called once, before Wait.
func (l *Listing) Extend(expected map[entity.Kind]int, reads []plan.Read) {
	l.expected = expected
	close(l.extended)
	if _, asked := expected[entity.API]; asked {
		l.group.Go(func() error {
			// A failure goes into the state, because much can be done without the gateway.
			l.apis, l.gatewayErr = l.client.List(l.ctx, entity.API, 0)
			return nil
		})
	}
	l.ReadAhead(reads)
}

// ReadAhead starts the reads that have not been started yet. A failure is
// dropped, because the planner asks again for what it needs.
func (l *Listing) ReadAhead(reads []plan.Read) {
	l.reading.Go(func() {
		_ = inParallel(l.ctx, l.client, reads, func(ctx context.Context, i int) error {
			if _, started := l.fetched.LoadOrStore(reads[i], nil); !started {
				live, _ := get(ctx, l.client, reads[i])
				l.fetched.Store(reads[i], live)
			}
			return nil
		})
	})
}

// Wait returns the state once all of the answers have come. The lists often come
// first. It then calls onLists, unless that is nil, which may start further reads.
func (l *Listing) Wait(onLists func(*plan.State)) (*plan.State, error) {
	if err := l.group.Wait(); err != nil {
		_, namespaceErr := l.Namespace()
		return nil, cmp.Or(namespaceErr, err)
	}
	state := plan.NewState()
	state.Listed = true
	state.Catalog, _ = l.Catalog()
	_, state.ListedAPIs = l.expected[entity.API]
	state.NoGateway = errors.Is(l.gatewayErr, openwhisk.ErrNoGateway)
	if !state.NoGateway {
		state.GatewayFailure = l.gatewayErr
	}
	skew := time.Until(l.client.Now())
	state.Rows = slices.Concat(append(l.lists, l.apis)...)
	for _, live := range state.Rows {
		live.ClockSkew = skew
		if !live.IsHistory() {
			state.Entities[live.Name] = live
		}
	}
	if onLists != nil {
		onLists(state)
	}
	l.reading.Wait()
	for _, value := range l.fetched.Range {
		if live, _ := value.(*entity.Live); live != nil {
			live.ClockSkew = skew
			record(state, live.Name, live)
		}
	}
	return state, nil
}
