package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

// secretKeeper gathers the values that functions must not be seen to print. It
// forgets none, as an old secret may still work. It is safe for concurrent use.
type secretKeeper struct {
	// parents has the packages that their functions' marks call ours.
	parents sync.Map
	client  *openwhisk.Client

	mu sync.Mutex
	// holders are the entities with secrets, once for each set of values.
	holders map[string]*entity.Entity
}

func newSecretKeeper(client *openwhisk.Client) *secretKeeper {
	return &secretKeeper{client: client, holders: map[string]*entity.Entity{}}
}

func (k *secretKeeper) add(e *entity.Entity) {
	if signature := entity.NewMark(e, entity.Owner{}, k.client.Key()).Secrets.HMAC; signature != "" {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.holders[signature] = e
	}
}

func (k *secretKeeper) redactor() entity.Redactor {
	k.mu.Lock()
	defer k.mu.Unlock()
	return entity.NewRedactor(k.client.Key(), slices.Collect(maps.Values(k.holders))...)
}

// fetch adds what the marks call secret in live entities, and in the packages
// and the components that they take values from.
func (k *secretKeeper) fetch(ctx context.Context, wanted ...entity.Reference) error {
	asked := map[entity.Name]bool{}
	for len(wanted) > 0 {
		further := make([][]entity.Reference, len(wanted))
		group, ctx := errgroup.WithContext(ctx)
		for i, ref := range wanted {
			if !asked[ref.Name] && !ref.Name.IsForeign() {
				asked[ref.Name] = true
				group.Go(func() (err error) {
					further[i], err = k.fetchOne(ctx, ref)
					return err
				})
			}
		}
		if err := group.Wait(); err != nil {
			return fmt.Errorf("finding the secrets to hide: %w", err)
		}
		wanted = slices.Concat(further...)
	}
	return nil
}

func (k *secretKeeper) fetchOne(ctx context.Context, ref entity.Reference) ([]entity.Reference, error) {
	live, err := k.client.Get(ctx, ref.Kind, ref.Name)
	if isAbsent(err) {
		// A function that is gone may have logged its package's secrets.
		return (&entity.Entity{Name: ref.Name}).References(), nil
	}
	if err != nil {
		return nil, err
	}
	if _, ours := k.parents.Load(live.Name); ours && live.Mark == nil {
		// With its mark erased, nothing says which of its values are not secret.
		for name, value := range live.Parameters {
			live.Parameters[name] = entity.Value{JSON: value.JSON, Secret: true}
		}
		k.add(&live.Entity)
	}
	if live.Mark != nil {
		k.parents.Store(live.Mark.Parent.Name, true)
	}
	k.add(live.Secrets())
	return live.References(), nil
}

// fetchTriggers adds the secrets that triggers pass to functions.
func (k *secretKeeper) fetchTriggers(ctx context.Context) error {
	triggers, err := k.client.List(ctx, entity.Trigger, 0)
	if err != nil {
		return fmt.Errorf("finding the secrets to hide: %w", err)
	}
	var wanted []entity.Reference
	for _, trigger := range triggers {
		if trigger.Mark != nil && len(trigger.Mark.Secrets.Names) > 0 {
			wanted = append(wanted, entity.Reference{Kind: entity.Trigger, Name: trigger.Name})
		}
	}
	return k.fetch(ctx, wanted...)
}

// isAbsent reports whether a read failed because there is nothing of that kind for us to see.
func isAbsent(err error) bool {
	absences := []error{openwhisk.ErrNotFound, openwhisk.ErrOtherKind, openwhisk.ErrForbidden, openwhisk.ErrExecuteOnly}
	return slices.ContainsFunc(absences, func(absence error) bool { return errors.Is(err, absence) })
}
