package isolate

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/wskctl/wskctl/pkg/internal/bundle"
	"github.com/wskctl/wskctl/pkg/internal/bundle/esbuild"
	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/diskcache"
	"github.com/wskctl/wskctl/pkg/internal/npm"
	"github.com/wskctl/wskctl/pkg/internal/source"
)

// memoryPerOutputByte is twice what esbuild usually needs, so that a batch of bundles seldom has to be split.
const memoryPerOutputByte = 30

// Request is what one load needs of the pool.
type Request struct {
	// Tenant and Project say whose files they are.
	Tenant, Project string
	// Checkout is the same for the loads that read the same copy of the files.
	Checkout string
	// PrivateRegistry returns the project's own registry, or nil. It is called only if a
	// package must be downloaded. Its error is not passed to OnFailure.
	PrivateRegistry func(context.Context) (*npm.Registry, error)
	// Pause is called around each job that runs while the project is being loaded, since that may have to wait.
	Pause func(context.Context) (resume func())
	// OnFailure is told of a failure that the files do not explain. source.IsPermanent says whether it will recur.
	OnFailure func(error)
}

// Session implements bundle.Isolation for one load.
type Session struct {
	pool    *Pool
	request Request
	// bundler has the load's settings. It parses nothing in this process.
	bundler *esbuild.Bundler
	files   *npm.Overlay

	// The session joins the pool at its first job, as most projects have none.
	joined sync.Once
	tenant *tenant
	lease  *diskcache.Lease

	// installations maps the path of each lock file that a job has named to its *installation.
	installations sync.Map
}

// Isolator returns what makes the sessions of a load.
func (p *Pool) Isolator(request Request) bundle.Isolator {
	return func(bundler *esbuild.Bundler) bundle.Isolation {
		return &Session{pool: p, request: request, bundler: bundler, files: npm.NewOverlay(bundler.Tree.FS)}
	}
}

func (s *Session) join() {
	s.joined.Do(func() { s.tenant, s.lease = s.pool.join(s.request.Tenant, s.request.Project) })
}

// FS implements bundle.Isolation.
func (s *Session) FS() fs.FS { return s.files }

// Release implements bundle.Isolation.
func (s *Session) Release() {
	if s.lease != nil {
		s.lease.Release()
	}
}

// Scan implements bundle.Toolchain.
func (s *Session) Scan(ctx context.Context, entries []esbuild.Entry) ([]*esbuild.Graph, error) {
	resume := s.request.Pause(ctx)
	defer resume()
	r, err := s.run(ctx, job{Task: taskScan, Entries: entries})
	if err != nil {
		return nil, err
	}
	graphs := s.bundler.Restore(r.Graphs)
	for _, g := range graphs {
		for _, lockFile := range g.ToInstall {
			s.addLock(lockFile, g.Boundary)
		}
	}
	return graphs, nil
}

// Dependencies implements bundle.Toolchain.
func (s *Session) Dependencies(ctx context.Context, dir, boundary string) (node.Dependencies, error) {
	resume := s.request.Pause(ctx)
	defer resume()
	r, err := s.run(ctx, job{Task: taskDependencies, Path: dir, Boundary: boundary})
	if r.Dependencies.LockFile != "" {
		s.addLock(r.Dependencies.LockFile, boundary)
	}
	return r.Dependencies, err
}

// Layout implements bundle.Toolchain.
func (s *Session) Layout(ctx context.Context, dir, boundary string) ([]node.Placement, error) {
	r, err := s.run(ctx, job{Task: taskLayout, Path: dir, Boundary: boundary})
	return r.Layout, err
}

// Build implements bundle.Toolchain.
func (s *Session) Build(ctx context.Context, graphs []*esbuild.Graph) (outputs []esbuild.Output, fit bool) {
	r, err := s.run(ctx, job{Task: taskBuild, Graphs: esbuild.NewSnapshot(graphs)})
	switch {
	case r.TooLarge && len(graphs) > 1:
		return nil, false
	case err == nil:
		return r.Outputs, true
	}
	outputs = make([]esbuild.Output, len(graphs))
	for i := range outputs {
		outputs[i].Diagnostics.Errorf(diag.BuildFailed, diag.Position{}, "%v", err)
	}
	return outputs, true
}

// Keep implements bundle.Isolation.
func (s *Session) Keep(data []byte) (open func() (io.ReadCloser, error), err error) {
	s.join()
	file, err := s.store(fmt.Sprintf("data %x", sha256.Sum256(data)), data)
	if err != nil {
		return nil, s.report(fmt.Errorf("storing the bundle: %w", err))
	}
	return func() (io.ReadCloser, error) { return os.Open(file) }, nil
}

// report passes a failure to OnFailure, and returns it as the user should see it.
func (s *Session) report(err error) error {
	switch limit := s.pool.options.Cache.Tenant >> 20; {
	case errors.Is(err, diskcache.ErrTooLarge):
		err = source.Permanentf("the packages and the bundles take more than %d MiB on disk", limit).
			Advisef("depend on less, or commit what wskctl render --artifacts prints")
	case errors.Is(err, diskcache.ErrFull):
		err = diag.Advise(errors.New("other builds are using all the room for packages and bundles"), "wait for the next attempt")
	}
	s.request.OnFailure(err)
	return err
}
