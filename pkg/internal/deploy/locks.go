package deploy

import (
	"context"
	"slices"
	"sync"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// locks makes writes to one server document take turns. A trigger and its rules
// share one, and all but one of any parallel writes to it would fail.
type locks struct {
	mu   sync.Mutex
	held map[entity.Name]chan struct{}
}

// lock takes the names in order, so that two callers cannot wait for each other.
func (l *locks) lock(ctx context.Context, names ...entity.Name) (unlock func(), err error) {
	names = slices.DeleteFunc(slices.Clone(names), entity.Name.IsZero)
	slices.SortFunc(names, entity.Name.Compare)
	names = slices.Compact(names)
	for i, name := range names {
		if err := l.take(ctx, name); err != nil {
			l.release(names[:i])
			return nil, err
		}
	}
	return func() { l.release(names) }, nil
}

func (l *locks) take(ctx context.Context, name entity.Name) error {
	for {
		l.mu.Lock()
		released, busy := l.held[name]
		if !busy {
			if l.held == nil {
				l.held = map[entity.Name]chan struct{}{}
			}
			l.held[name] = make(chan struct{})
			l.mu.Unlock()
			return nil
		}
		l.mu.Unlock()
		select {
		case <-released:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (l *locks) release(names []entity.Name) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, name := range names {
		close(l.held[name])
		delete(l.held, name)
	}
}
