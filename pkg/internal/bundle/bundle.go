// Package bundle turns a function's source into code that can be uploaded: a
// digest, a size and a way to produce the bytes. It streams what it reads, and
// zips only when the bytes are asked for. Likewise, it digests what a build reads,
// and runs the build only when asked.
package bundle

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/wskctl/wskctl/pkg/internal/bundle/esbuild"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/source"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

// defaultBatchSize keeps esbuild, which needs ten to fifteen times the size of its output, near 1 GiB.
const defaultBatchSize = 64 << 20

// Fetcher downloads code, as a *source.Fetcher does.
type Fetcher interface {
	Fetch(ctx context.Context, request source.Request) (*source.File, error)
}

// Builder runs the commands of builds, as a *shell.Shell does.
type Builder interface {
	// Run runs a command in a directory of the file system. If it fails, output is what it printed.
	Run(ctx context.Context, dir, command string) (output string, err error)
}

// Progress is told when bundling starts on more functions, and how many bundles are made and wanted
// by then. The work lasts until end is called.
type Progress func(made, wanted int) (end func())

// Options says what a Bundler has access to.
type Options struct {
	// FS holds local code. If it is nil, code at a path is an error.
	FS fs.FS
	// WorkDir is the path in FS that messages name files relative to.
	WorkDir string
	// IsSecret reports whether a file must never be uploaded, given its path without symbolic links.
	// It may be nil.
	IsSecret func(ctx context.Context, file string) bool
	// Fetcher downloads code. If it is nil, code at a URL is an error.
	Fetcher Fetcher
	// Builder runs builds. If it is nil, their inputs can still be digested.
	Builder Builder
	// Installer installs dependencies. If it is nil, the files that list them can still be digested.
	Installer Installer
	// Isolate, if it is set, takes the parsing out of this process, and takes the place of Installer.
	Isolate Isolator
	// Root is the directory on disk at which FS starts, if there is one.
	Root string
	// BatchSize bounds the bytes of the bundles that are made at once. Zero stands for the default.
	BatchSize int64
	// Progress may be nil.
	Progress Progress
}

// Bundler makes code from files, downloads and builds. It reads a source once however many functions
// share it, so each load needs a new one. It is safe for concurrent use.
type Bundler struct {
	tree tree.Tree
	Options
	// readers bounds how many files of archives are digested at once.
	readers *semaphore.Weighted

	resolvedDirs memo[string, string]
	local        memo[string, Result]
	downloads    memo[source.Request, download]
	// sums has the checksums of builds' inputs as they were before any build ran.
	sums             memo[string, checksumResult]
	buildDirectories memo[string, *buildDirectory]
	prerequisites    memo[entity.Command, *prerequisite]

	// isolation is nil, or else the same as toolchain.
	toolchain Toolchain
	isolation Isolation

	bundleJobs  memo[bundleKey, *bundleJob]
	bundleQueue bundleQueue
	// locksToInstall has the paths of the Node.js lock files that some function installs from, as its keys.
	locksToInstall sync.Map
	// packageFiles counts the files of packages in all archives, under an isolation.
	packageFiles atomic.Int64
}

// New returns a Bundler. Close it once its code is no longer needed.
func New(o Options) *Bundler {
	if o.IsSecret == nil {
		o.IsSecret = func(context.Context, string) bool { return false }
	}
	if o.Progress == nil {
		o.Progress = func(int, int) func() { return func() {} }
	}
	files := tree.Tree{FS: o.FS, WorkDir: path.Clean(o.WorkDir)}
	scripts := &esbuild.Bundler{Tree: files, IsSecret: o.IsSecret, MaxInput: maxBlobSize, MaxOutput: cmp.Or(o.BatchSize, defaultBatchSize)}
	b := &Bundler{
		toolchain:   InProcess{scripts},
		bundleQueue: bundleQueue{turn: make(chan struct{}, 1), batchSize: maxBatch},
		Options:     o,
		tree:        files,
		readers:     semaphore.NewWeighted(int64(2 * runtime.GOMAXPROCS(0))),
	}
	if o.Isolate != nil {
		b.isolation = o.Isolate(scripts)
		b.toolchain = b.isolation
		b.FS = b.isolation.FS()
		b.tree.FS = b.FS
	}
	return b
}
