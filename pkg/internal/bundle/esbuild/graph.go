package esbuild

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

// Graph is the project's own files that an entry imports, as they were when they were scanned.
type Graph struct {
	Entry
	// Diagnostics are about the code. One without a position is about the entry or its options.
	// After an error, the other fields are not complete.
	Diagnostics diag.List
	// IsModule says that the entry is an ES module.
	IsModule bool
	// Locks are the lock files of the packages that the files import.
	Locks []*node.Lock
	// ToInstall has the paths of the lock files to install from, if the entry asks for that. Where it is
	// not clear which those are, InstallError says why.
	ToInstall    []string
	InstallError *diag.Diagnostic

	tree    tree.Tree
	modules map[string]*module // the keys are paths in the file system
	// tsconfig has the compiler's options as JSON, and extends names the files of installed packages that add to them.
	tsconfig string
	extends  []string
	// packages has the installed packages that the files import. Each has its version if no lock file does.
	packages map[string]string
	// root is the directory that the names of the sources start from.
	root string
}

// module is a file that esbuild has loaded.
type module struct {
	// text is the file, and code is what esbuild is given in its place.
	text, code string
	// sum is the checksum of text. Only a scan sets it.
	sum [sha256.Size]byte
	// path is how esbuild knows it.
	path   string
	traits node.Traits
	// lookups counts the times that computed imports were replaced in code.
	lookups int
	imports map[node.Import]node.Module
}

// Source is one of the project's own files.
type Source struct {
	// Name is a relative path that is the same in every checkout.
	Name, Text string
}

// Sources returns the files, sorted by name.
func (g *Graph) Sources() []Source {
	var sources []Source
	for _, file := range slices.Sorted(maps.Keys(g.modules)) {
		sources = append(sources, Source{g.name(file), g.modules[file].text})
	}
	return sources
}

func (g *Graph) size() (size int64) {
	for _, m := range g.modules {
		size += int64(len(m.text))
	}
	return size
}

func (g *Graph) name(file string) string { return tree.Rel(g.root, file) }

// ImportsFiles reports whether the entry imports another file of the project by a relative path.
func (g *Graph) ImportsFiles() bool {
	for i := range g.modules[g.File].imports {
		if node.IsRelative(i.Specifier) {
			return len(g.modules) > 1
		}
	}
	return false
}

// Digest covers all that decides what the bundle does. In place of package.json and the paths of
// tsconfig.json it covers where each import leads, so that a new script or version number changes nothing.
func (g *Graph) Digest() string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %d %t %q %q\n", g.name(g.File), g.Main, g.Node, g.Minify, g.External, g.Define)
	fmt.Fprintf(hash, "%s %q %s\n", g.tsconfig, g.extends, g.Dependencies())
	if g.LikeWebpack {
		fmt.Fprintf(hash, "webpack %s %q\n", g.Rules, g.Revision)
	}
	for _, file := range slices.Sorted(maps.Keys(g.modules)) {
		m := g.modules[file]
		var imports []string
		for i, target := range m.imports {
			if target.File != "" {
				imports = append(imports, fmt.Sprintf("%q %t %q", i.Specifier, i.Require, g.name(target.File)))
			}
		}
		slices.Sort(imports)
		fmt.Fprintf(hash, "%q %x %t %t %s\n", g.name(file), m.sum, m.traits.IsModule, m.traits.IsPure, imports)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Dependencies is the digest of the installed packages. It is empty if none is used.
func (g *Graph) Dependencies() string {
	if len(g.Locks)+len(g.packages) == 0 {
		return ""
	}
	hash := sha256.New()
	for _, lock := range g.Locks {
		fmt.Fprintf(hash, "%x\n", lock.Sum)
	}
	for _, name := range slices.Sorted(maps.Keys(g.packages)) {
		if version := g.packages[name]; version != "" {
			fmt.Fprintf(hash, "%q %q\n", name, version)
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// findLocksToInstall sets ToInstall, or else InstallError.
func (g *Graph) findLocksToInstall(resolver *node.Resolver) {
	for _, dir := range g.packageImporters() {
		lock, err := resolver.LockToInstall(dir)
		if err != nil {
			g.InstallError = new(diag.FromError(err))
			return
		}
		if !slices.Contains(g.ToInstall, lock.File) {
			g.ToInstall = append(g.ToInstall, lock.File)
		}
	}
}

// packageImporters returns the directories of the files that need installed packages.
func (g *Graph) packageImporters() []string {
	dirs := map[string]bool{}
	if len(g.extends) > 0 {
		dirs[path.Dir(g.File)] = true
	}
	for file, m := range g.modules {
		for _, target := range m.imports {
			if target.Package != "" {
				dirs[path.Dir(file)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(dirs))
}

// findLocks sets what the digest knows of the installed packages.
func (g *Graph) findLocks(resolver *node.Resolver) error {
	g.packages = map[string]string{}
	if len(g.extends) > 0 {
		if _, err := g.addLocks(resolver, g.File); err != nil {
			return err
		}
	}
	for _, file := range slices.Sorted(maps.Keys(g.modules)) {
		for _, target := range g.modules[file].imports {
			if target.Package == "" {
				continue
			}
			isLocked, err := g.addLocks(resolver, file)
			if err != nil {
				return err
			}
			g.packages[target.Package] = ""
			if !isLocked {
				g.packages[target.Package] = resolver.Version(target.Dir)
			}
		}
	}
	return nil
}

// addLocks adds the lock files that apply to a file, and reports whether there are any.
func (g *Graph) addLocks(resolver *node.Resolver, file string) (bool, error) {
	locks, err := resolver.Locks(path.Dir(file))
	for _, lock := range locks {
		if !slices.Contains(g.Locks, lock) {
			g.Locks = append(g.Locks, lock)
		}
	}
	return len(locks) > 0, err
}

// commonDirectory returns the deepest directory that holds dir and all the files.
func commonDirectory(dir string, files []string) string {
	for _, file := range files {
		for dir != "." && !strings.HasPrefix(file, dir+"/") {
			dir = path.Dir(dir)
		}
	}
	return dir
}
