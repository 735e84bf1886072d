package isolate

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/wskctl/wskctl/pkg/internal/npm"
)

// installation is that of one lock file.
type installation struct {
	// boundary is the directory that the lock file's paths must not leave.
	boundary string
	once     sync.Once
	err      error
}

func (s *Session) addLock(lockFile, boundary string) {
	s.installations.LoadOrStore(lockFile, &installation{boundary: boundary})
}

// CheckLock implements bundle.Isolation.
func (*Session) CheckLock(lockFile string) error { return npm.CheckLock(lockFile) }

// Install implements bundle.Isolation. It holds no process while it downloads.
func (s *Session) Install(ctx context.Context, lockFile string) error {
	found, ok := s.installations.Load(lockFile)
	if !ok {
		return fmt.Errorf("no function installs from %s", lockFile)
	}
	i := found.(*installation)
	i.once.Do(func() { i.err = s.install(ctx, lockFile, i.boundary) })
	return i.err
}

func (s *Session) install(ctx context.Context, lockFile, boundary string) error {
	r, err := s.run(ctx, job{Task: taskPlan, Path: lockFile, Boundary: boundary})
	if err != nil {
		return err
	}
	var registryErr error
	private := sync.OnceValues(func() (registry *npm.Registry, _ error) {
		registry, registryErr = s.request.PrivateRegistry(ctx)
		return registry, registryErr
	})
	installer := npm.Installer{Fetcher: s.pool.fetcher, Cache: s.lease, Overlay: s.files, Public: s.pool.options.Registry, Private: private}
	switch err := installer.Install(ctx, r.Plan); {
	case err == nil:
		return nil
	case errors.Is(err, registryErr):
		return registryErr
	default:
		return s.report(err)
	}
}
