// Package esbuild joins JavaScript and TypeScript into one CommonJS file for each function. It works in
// two steps: Scan finds the project's own files, which is quick and needs no installed package, and Build
// makes the bundles. Both read only through a file system, and run none of the user's code.
package esbuild

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

// Bundler scans and builds the functions of one load. It is safe for concurrent use.
type Bundler struct {
	Tree tree.Tree
	// IsSecret reports whether a file must never be uploaded.
	IsSecret func(ctx context.Context, file string) bool
	// MaxInput bounds the bytes of code that are read for one scan or build.
	MaxInput int64
	// MaxOutput bounds the bytes that several bundles of one build could have together, and so its memory.
	MaxOutput int64

	// expanded has the expansion of each package's file that has computed imports, by path. Finding
	// those may take a failed run of esbuild, which only the first build must pay for.
	expanded sync.Map
}

// Entry is the file that a function starts from.
type Entry struct {
	// File is a path in the file system, without symbolic links.
	File string
	// Dir is the manifest's directory. Stack traces name files from there, or from as far above as they must.
	Dir string
	// Main is the name of the function that the runtime calls.
	Main string
	// Install says that its packages are to be installed before it is built.
	Install bool
	// HasFiles says that the archive has other files beside the bundle, which the code may look for.
	HasFiles bool
	Options
}

// Options says how to bundle. Entries with the same options can share a run of esbuild.
type Options struct {
	// Node is the major version of Node.js that the bundle is for.
	Node     int
	External []string
	Define   map[string]string
	Minify   bool
	// Boundary is the directory outside which nothing is read.
	Boundary string
	// LikeWebpack is for a format whose own tool bundles with webpack. External then has whole specifiers, and no patterns.
	LikeWebpack bool
	// Rules and Revision go with LikeWebpack. Revision only adds to the digest.
	Rules    node.Rules
	Revision string
}

// SharesRun reports whether two graphs can be built in one call of Build.
func (g *Graph) SharesRun(other *Graph) bool {
	return g.runKey() == other.runKey() && slices.Equal(g.Locks, other.Locks)
}

func (g *Graph) runKey() string {
	return fmt.Sprintf("%#v %s %q", g.Options, g.tsconfig, g.extends)
}
