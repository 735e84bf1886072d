package bundle

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/wskctl/wskctl/pkg/internal/bundle/esbuild"
	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/diag"
)

var errIsolatedPython = diag.Wrap(errors.New("the packages of a Python function are not installed here, since pip may run their code"),
	diag.Unsupported, diag.Alternative{Text: "commit what wskctl render --artifacts prints"})

// Toolchain does all the work that parses a Node.js project: its code, its package.json files and its lock
// files. The time and memory which that takes cannot be told from the size of the files.
//
// Scan and Dependencies are called while a project is loaded, and the others once code must be sent.
type Toolchain interface {
	// Scan and Build are those of an esbuild.Bundler. An error of Scan is about no entry in particular.
	Scan(ctx context.Context, entries []esbuild.Entry) ([]*esbuild.Graph, error)
	Build(ctx context.Context, graphs []*esbuild.Graph) (outputs []esbuild.Output, fit bool)
	// Dependencies and Layout are those of a node.Resolver that reads only below boundary.
	Dependencies(ctx context.Context, dir, boundary string) (node.Dependencies, error)
	Layout(ctx context.Context, dir, boundary string) ([]node.Placement, error)
}

// Isolation is a Toolchain for files that are not trusted, as an *isolate.Session is. It works outside
// this process, and installs packages without running anything or changing any of the files.
type Isolation interface {
	Toolchain
	// FS returns the files, with the packages that have been installed so far.
	FS() fs.FS
	// CheckLock returns an error for a kind of lock file that Install does not read.
	CheckLock(lockFile string) error
	// Install makes the node_modules beside a lock file match it, once however often it is called.
	Install(ctx context.Context, lockFile string) error
	// Keep stores data outside memory.
	Keep(data []byte) (open func() (io.ReadCloser, error), err error)
	// Release gives up the packages and the data.
	Release()
}

// Isolator returns the Isolation for one load, which does what the given bundler would.
type Isolator func(*esbuild.Bundler) Isolation

// InProcess is the Toolchain that works in this process.
type InProcess struct{ *esbuild.Bundler }

// Scan implements Toolchain.
func (t InProcess) Scan(ctx context.Context, entries []esbuild.Entry) ([]*esbuild.Graph, error) {
	return t.Bundler.Scan(ctx, entries), nil
}

// Dependencies implements Toolchain.
func (t InProcess) Dependencies(_ context.Context, dir, boundary string) (node.Dependencies, error) {
	return node.NewResolver(t.Tree, boundary, false).Dependencies(dir)
}

// Layout implements Toolchain.
func (t InProcess) Layout(_ context.Context, dir, boundary string) ([]node.Placement, error) {
	return node.NewResolver(t.Tree, boundary, true).Layout(dir)
}
