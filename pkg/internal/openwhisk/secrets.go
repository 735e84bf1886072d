package openwhisk

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/redact"
)

// Secrets gathers the values to mask in what functions print or return. It
// forgets none, as an old secret may still work. It is safe for concurrent use.
type Secrets struct {
	// managedParents has the packages that are managed according to the marks of their functions.
	managedParents sync.Map
	client         *Client
	encrypted      atomic.Bool

	mu sync.Mutex
	// entities are the entities with secrets, once for each set of values.
	entities map[string]*entity.Entity
}

// NewSecrets returns a set that holds only the client's own credentials.
func NewSecrets(client *Client) *Secrets {
	return &Secrets{client: client, entities: map[string]*entity.Entity{}}
}

// Add adds the secret values of an entity.
func (s *Secrets) Add(e *entity.Entity) {
	for _, value := range e.Parameters {
		if value.Secret && value.IsEncrypted() {
			s.encrypted.Store(true)
		}
	}
	if signature := entity.NewMark(e, entity.Owner{}, s.client.Key()).Secrets.HMAC; signature != "" {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.entities[signature] = e
	}
}

// Redactor returns a redactor of the secrets gathered so far.
func (s *Secrets) Redactor() redact.Redactor {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.client.Redactor(slices.Collect(maps.Values(s.entities))...)
}

// SawEncrypted reports whether the server gave a secret only as ciphertext, so that the Redactor may not know it.
func (s *Secrets) SawEncrypted() bool { return s.encrypted.Load() }

// Fetch adds the values that are marked secret in the wanted entities, and in the packages
// and the components that they take values from.
func (s *Secrets) Fetch(ctx context.Context, wanted ...entity.Reference) error {
	asked := map[entity.Name]bool{}
	for len(wanted) > 0 {
		referenced := make([][]entity.Reference, len(wanted))
		group, ctx := errgroup.WithContext(ctx)
		for i, ref := range wanted {
			if !asked[ref.Name] && !ref.Name.IsForeign() {
				asked[ref.Name] = true
				group.Go(func() (err error) {
					referenced[i], err = s.fetchOne(ctx, ref)
					return err
				})
			}
		}
		if err := group.Wait(); err != nil {
			return fmt.Errorf("finding the secrets to hide: %w", err)
		}
		wanted = slices.Concat(referenced...)
	}
	return nil
}

func (s *Secrets) fetchOne(ctx context.Context, ref entity.Reference) ([]entity.Reference, error) {
	live, err := s.client.Get(ctx, ref.Kind, ref.Name)
	if IsInaccessible(err) {
		// A function that is gone may have logged its package's secrets.
		return (&entity.Entity{Name: ref.Name}).References(), nil
	}
	if err != nil {
		return nil, err
	}
	if _, managed := s.managedParents.Load(live.Name); managed && live.Mark == nil {
		// With its mark erased, nothing says which of its values are not secret.
		for name, value := range live.Parameters {
			live.Parameters[name] = entity.Value{JSON: value.JSON, Secret: true}
		}
		s.Add(&live.Entity)
	}
	if live.Mark != nil {
		s.managedParents.Store(live.Mark.Parent.Name, true)
		for name, value := range live.Parameters {
			if value.IsEncrypted() && live.Mark.WasSecret(entity.ParameterField(name, value)) {
				s.encrypted.Store(true)
			}
		}
	}
	s.Add(live.Secrets())
	return live.References(), nil
}

// FetchTriggers adds the secrets that triggers pass to functions.
func (s *Secrets) FetchTriggers(ctx context.Context) error {
	triggers, err := s.client.List(ctx, entity.Trigger, 0)
	if err != nil {
		return fmt.Errorf("finding the secrets to hide: %w", err)
	}
	var wanted []entity.Reference
	for _, trigger := range triggers {
		if trigger.Mark != nil && len(trigger.Mark.Secrets.Names) > 0 {
			wanted = append(wanted, entity.Reference{Kind: entity.Trigger, Name: trigger.Name})
		}
	}
	return s.Fetch(ctx, wanted...)
}

// RedactedOutput returns what a function printed, with the secrets masked. If the lines of one stream came between
// those of a secret on the other, it gives up their order and returns each stream whole.
func (a Activation) RedactedOutput(secrets redact.Redactor) []Output {
	var inOrder, whole []Output
	for _, output := range a.Output {
		inOrder = append(inOrder, Output{Stderr: output.Stderr, Text: secrets.Redact(output.Text)})
	}
	split := false
	for _, stderr := range []bool{false, true} {
		text := secrets.Redact(joinStream(a.Output, stderr))
		split = split || text != joinStream(inOrder, stderr)
		if text != "" {
			whole = append(whole, Output{Stderr: stderr, Text: text})
		}
	}
	if split {
		return whole
	}
	return inOrder
}

func joinStream(outputs []Output, stderr bool) string {
	var texts []string
	for _, output := range outputs {
		if output.Stderr == stderr {
			texts = append(texts, output.Text)
		}
	}
	return strings.Join(texts, "\n")
}
