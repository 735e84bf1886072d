// Package node reads a Node.js project through a file system: which file an import names, what
// tsconfig.json says, and which packages the lock file allows.
//
// esbuild has a resolver of its own, but that one reads the disk. A watch would not see what it read,
// and the operator could not confine it.
package node

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

const (
	modulesDirectory = "node_modules"
	// maxFileSize bounds a module, a package.json or a lock file.
	maxFileSize = 64 << 20
)

var (
	// ErrNotFound reports an import that names no file and no known package.
	ErrNotFound = errors.New("there is no such file or package")
	// ErrNotInstalled reports a package that package.json lists and node_modules lacks.
	ErrNotInstalled = errors.New("the package is not installed")
)

// Import is one import statement, or one call of require.
type Import struct {
	// From is the importing file, without symbolic links.
	From string
	// Specifier is the text between the quotes.
	Specifier string
	// Require says that the import is a call of require, to which a package may give another file.
	Require bool
}

// Module is what an import names.
type Module struct {
	// File has no symbolic links. It is empty for a built-in module, and if Package was not entered.
	File string
	// Builtin is the name of a module of Node.js itself.
	Builtin string
	// Package is the name of the installed package that the import enters, if it enters one.
	Package string
	// Dir is that package's directory. It is empty if the package is not installed.
	Dir string
}

// Resolver finds modules as Node.js and TypeScript do. It remembers what it has read, so it must be
// replaced once files have changed. It is safe for concurrent use.
type Resolver struct {
	tree tree.Tree
	// boundary is the directory outside which nothing is read.
	boundary string
	// entersPackages is false for a resolver that gives only the name of an installed package.
	entersPackages bool
	rules          Rules

	mu         sync.Mutex
	entries    map[string]entry
	manifests  map[string]*manifest // the keys are directories
	configs    map[string]*Config   // the keys are directories
	workspaces map[string]map[string]string
	locks      map[string][]*Lock // the keys are directories
}

// entry is a path without symbolic links, and what is there. It is zero if nothing is.
type entry struct {
	resolved string
	isDir    bool
}

// NewResolver returns a resolver that reads only below boundary. Unless it enters packages, its
// answers are the same whether or not the packages are installed, apart from Module.Dir.
func NewResolver(files tree.Tree, boundary string, entersPackages bool) *Resolver {
	return &Resolver{
		tree: files, boundary: path.Clean(boundary), entersPackages: entersPackages,
		entries: map[string]entry{}, manifests: map[string]*manifest{}, configs: map[string]*Config{},
		workspaces: map[string]map[string]string{}, locks: map[string][]*Lock{},
	}
}

// Resolve finds the module that an import names.
func (r *Resolver) Resolve(i Import) (Module, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	dir := path.Dir(i.From)
	if aliased, ok := r.rules.alias(i.Specifier); ok && IsRelative(aliased) {
		return r.resolvePath(r.rules.Dir, aliased)
	} else if ok {
		i.Specifier = aliased
	}
	switch {
	case IsRelative(i.Specifier):
		return r.resolvePath(dir, i.Specifier)
	case i.Specifier == "":
		return Module{}, ErrNotFound
	case path.IsAbs(i.Specifier):
		return Module{}, errors.New("an absolute path means nothing on the server")
	case IsBuiltin(i.Specifier):
		return Module{Builtin: i.Specifier}, nil
	}
	if !IsInstalled(dir) {
		if module, err := r.resolveAlias(dir, i.Specifier); !errors.Is(err, ErrNotFound) {
			return module, err
		}
	}
	if strings.HasPrefix(i.Specifier, "#") {
		return r.resolvePrivate(dir, i)
	}
	return r.resolvePackage(dir, i)
}

// IsRelative reports whether a specifier is a path from the importing file.
func IsRelative(specifier string) bool {
	first, _, _ := strings.Cut(specifier, "/")
	return first == "." || first == ".."
}

// IsInstalled reports whether a path lies among installed packages.
func IsInstalled(file string) bool { return strings.Contains("/"+file+"/", "/"+modulesDirectory+"/") }

// resolvePath finds a file, or the main file of a directory.
func (r *Resolver) resolvePath(dir, written string) (Module, error) {
	target, err := tree.Join(dir, written)
	if err != nil || !tree.Contains(r.boundary, target) {
		return Module{}, fmt.Errorf("it is %w", tree.ErrOutside)
	}
	var file string
	namesDirectory := strings.HasSuffix(written, "/") || path.Base(written) == "." || path.Base(written) == ".."
	if !namesDirectory {
		file = r.findFile(target)
	}
	if file == "" {
		file = r.findMain(target)
	}
	if file == "" {
		return Module{}, ErrNotFound
	}
	return Module{File: file}, nil
}

// findFile tries the extensions that an import may leave out. JavaScript comes before TypeScript, as
// Node.js itself would take it.
func (r *Resolver) findFile(target string) string {
	candidates := r.rules.firstCandidates(target)
	for _, extension := range []string{".js", ".json", ".ts", ".tsx", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".node"} {
		candidates = append(candidates, target+extension)
	}
	// TypeScript has an import name the file that the compiler would write.
	extension := path.Ext(target)
	stem := strings.TrimSuffix(target, extension)
	switch extension {
	case ".js", ".jsx":
		candidates = append(candidates, stem+".ts", stem+".tsx")
	case ".mjs", ".cjs":
		candidates = append(candidates, stem+strings.Replace(extension, "j", "t", 1))
	}
	for _, candidate := range candidates {
		if found := r.stat(candidate); !found.isDir && found.resolved != "" {
			return found.resolved
		}
	}
	return ""
}

// findMain returns the file that stands for a directory.
func (r *Resolver) findMain(dir string) string {
	found := r.stat(dir)
	if !found.isDir {
		return ""
	}
	var candidates []string
	if m := r.manifestIn(found.resolved); m != nil {
		candidates = slices.DeleteFunc(r.rules.mains(m), func(main string) bool { return main == "" })
	}
	for _, main := range append(candidates, "index") {
		for _, target := range []string{main, path.Join(main, "index")} {
			if file := r.findFile(path.Join(found.resolved, target)); file != "" {
				return file
			}
		}
	}
	return ""
}

// stat follows a path's symbolic links. It asks the file system about each directory only once.
func (r *Resolver) stat(name string) entry {
	if name == "." {
		return entry{resolved: name, isDir: true}
	}
	found, known := r.entries[name]
	if !known {
		found = r.lookUp(name)
		r.entries[name] = found
	}
	return found
}

func (r *Resolver) lookUp(name string) entry {
	if !fs.ValidPath(name) {
		return entry{}
	}
	parent := r.stat(path.Dir(name))
	if !parent.isDir {
		return entry{}
	}
	resolved := path.Join(parent.resolved, path.Base(name))
	info, err := fs.Lstat(r.tree.FS, resolved)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		resolved, err = r.tree.EvalSymlinksBelow(parent.resolved, path.Base(name))
		if err == nil {
			info, err = fs.Stat(r.tree.FS, resolved)
		}
	}
	if err != nil || !info.IsDir() && !tree.Contains(r.boundary, resolved) {
		return entry{}
	}
	return entry{resolved: resolved, isDir: info.IsDir()}
}

func (r *Resolver) isFile(name string) bool {
	found := r.stat(name)
	return found.resolved != "" && !found.isDir
}

// upward yields a directory and those above it, as far as the boundary.
func (r *Resolver) upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := dir; tree.Contains(r.boundary, at) && yield(at) && at != "."; {
			at = path.Dir(at)
		}
	}
}

// ReadFile returns the text of a file.
func (r *Resolver) ReadFile(file string) (string, error) {
	opened, err := r.tree.Open(file)
	if err != nil {
		return "", fmt.Errorf("%s cannot be read: %w", r.tree.Name(file), tree.Cause(err))
	}
	defer opened.Close()
	data, err := io.ReadAll(io.LimitReader(opened, maxFileSize+1))
	if err != nil {
		return "", fmt.Errorf("%s cannot be read: %w", r.tree.Name(file), tree.Cause(err))
	}
	if len(data) > maxFileSize {
		return "", fmt.Errorf("%s is larger than %d MiB", r.tree.Name(file), maxFileSize>>20)
	}
	return strings.TrimPrefix(string(data), "\uFEFF"), nil
}
