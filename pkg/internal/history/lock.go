package history

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

const (
	renewEvery = 5 * time.Second
	// validFor is how long a run may write after it last renewed its lock. The
	// rest of release.LockDuration is for the requests that are under way by then.
	validFor = 15 * time.Second
	// pollEvery is how often a waiting run looks at the lock.
	pollEvery = 500 * time.Millisecond
	// CleanupTimeout bounds the requests that free the lock of a run that was stopped.
	CleanupTimeout = 5 * time.Second
)

// ErrLockLost says that a run has stopped writing, because another may have taken its place.
var ErrLockLost = diag.Advise(fmt.Errorf("the project's lock could not be renewed for %s, so the run stopped", validFor),
	"run the command again to finish")

// Lock is a record that its run keeps renewing.
type Lock struct {
	store Store
	// renewed is when the last successful write of the record was begun.
	renewed atomic.Pointer[time.Time]
	// lost ends when the lock has lapsed, and expiry is the timer that ends it.
	lost   context.Context
	expiry *time.Timer
	// stopRenewing returns once no renewal is under way, as a late one would undo the last write.
	stopRenewing func()

	// writing puts the writes of the record in order, and guards header.
	writing *semaphore.Weighted
	header  release.Header
}

// Lock creates the record, and renews it until Unlock or Remove is called. It returns ErrTaken if another run was first.
func (s Store) Lock(ctx context.Context, header release.Header, body *release.Body) (*Lock, error) {
	l := &Lock{store: s, header: header, writing: semaphore.NewWeighted(1)}
	l.renewed.Store(new(time.Now()))
	if err := s.Create(ctx, header, body); errors.Is(err, ErrTaken) {
		return nil, err
	} else if err != nil {
		s.removeIfCreated(ctx, header)
		return nil, fmt.Errorf("taking the project's lock: %w", err)
	}

	// The lock outlives the run's context, so that the run can record how it ended.
	lost, lose := context.WithCancelCause(context.WithoutCancel(ctx))
	l.lost = lost
	l.expiry = time.AfterFunc(l.timeLeft(), func() { lose(ErrLockLost) })
	stop := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() { l.renewUntil(stop) })
	l.stopRenewing = sync.OnceFunc(func() {
		close(stop)
		renewing.Wait()
	})
	return l, nil
}

// removeIfCreated spares the next run the wait for a record whose create got no answer. It
// ignores errors, because such a record becomes void by itself.
func (s Store) removeIfCreated(ctx context.Context, header release.Header) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), CleanupTimeout)
	defer cancel()
	if found, err := s.ReadRecord(ctx, header.Number); err == nil && found.Run == header.Run && found.HoldsLock(s.client.Now().Add(validFor)) {
		_ = s.removeRecord(ctx, header)
	}
}

func (s Store) removeRecord(ctx context.Context, header release.Header) error {
	return s.client.DeleteFunctionIf(ctx, s.names.Record(header.Number), func(live *entity.Live) bool {
		found, err := release.ParseRecord(s.names, live)
		return err == nil && found.Run == header.Run
	})
}

func (l *Lock) renewUntil(stop <-chan struct{}) {
	for {
		select {
		case <-stop:
			return
		case <-l.lost.Done():
			return
		case <-time.After(renewEvery):
			_ = l.write(l.lost, nil, nil) // If this keeps failing, the lock lapses.
		}
	}
}

// timeLeft goes by the wall clock too, because the monotonic one stands still while a laptop sleeps.
func (l *Lock) timeLeft() time.Duration {
	renewed := *l.renewed.Load()
	return validFor - max(time.Since(renewed), time.Since(renewed.Round(0)))
}

// Err returns ErrLockLost once the lock has lapsed.
func (l *Lock) Err() error {
	if l.lost.Err() != nil || l.timeLeft() <= 0 {
		return ErrLockLost
	}
	return nil
}

// Guard returns a context that ends when the lock lapses, and whose requests are not sent after that.
func (l *Lock) Guard(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(openwhisk.WithGuard(ctx, l.Err))
	stop := context.AfterFunc(l.lost, func() { cancel(ErrLockLost) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// write rewrites the record. It keeps the header or the body if that is nil.
func (l *Lock) write(ctx context.Context, header *release.Header, body *release.Body) error {
	ctx, cancel := l.Guard(ctx)
	defer cancel()
	if l.writing.Acquire(ctx, 1) != nil {
		return context.Cause(ctx)
	}
	defer l.writing.Release(1)
	if header != nil {
		// A write that fails may still have been made, so no renewal may send the old header.
		l.header = *header
	}
	put, err := l.store.recordPut(l.header, body)
	if err != nil {
		return err
	}
	put.Urgent = true
	begun := time.Now()
	if err := l.store.client.Put(ctx, put); err != nil {
		return err
	}
	if l.Err() == nil {
		l.renewed.Store(&begun)
		l.expiry.Reset(l.timeLeft())
	}
	return nil
}

// Update rewrites the record and keeps the lock. Without a body, it leaves the one that is stored.
func (l *Lock) Update(ctx context.Context, header release.Header, body *release.Body) error {
	return l.write(ctx, &header, body)
}

// Unlock is Update for the last write of the record, which frees the lock.
func (l *Lock) Unlock(ctx context.Context, header release.Header, body *release.Body) error {
	l.stopRenewing()
	defer l.expiry.Stop()
	header.Locked = false
	return l.Update(ctx, header, body)
}

// Remove frees the lock by deleting its record.
func (l *Lock) Remove(ctx context.Context) error {
	l.stopRenewing()
	defer l.expiry.Stop()
	ctx, cancel := l.Guard(ctx)
	defer cancel()
	return l.store.removeRecord(ctx, l.header)
}

// Await returns once the run of a record has ended or its lock is void. It reports which, since a
// listing cannot tell that a lock is void if the server's clocks disagree by more than LockDuration.
func (s Store) Await(ctx context.Context, holder release.Record) (isVoid bool, err error) {
	unchangedSince := time.Now()
	for {
		select {
		case <-ctx.Done():
			return false, context.Cause(ctx)
		case <-time.After(pollEvery):
		}
		found, err := s.ReadRecord(ctx, holder.Number)
		switch {
		case errors.Is(err, openwhisk.ErrNotFound):
			return false, nil
		case err != nil:
			return false, fmt.Errorf("waiting for the project's lock: %w", err)
		case found.Run != holder.Run, !found.Locked:
			return false, nil
		case !found.Renewed.Equal(holder.Renewed):
			holder = found
			unchangedSince = time.Now()
		}
		if !found.HoldsLock(s.client.Now()) || time.Since(unchangedSince) > release.LockDuration {
			return true, nil
		}
	}
}
