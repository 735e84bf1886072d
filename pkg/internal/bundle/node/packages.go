package node

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

// resolvePackage finds a module by the name of its package.
func (r *Resolver) resolvePackage(dir string, i Import) (Module, error) {
	name, subpath := SplitPackage(i.Specifier)
	own := r.scope(dir)
	if own.err != nil {
		return Module{}, own.err
	}
	if own.Name == name && own.hasExports() {
		return r.enter(own.dir, subpath, i.Require)
	}
	found := r.findPackage(dir, name)
	if found != "" && !IsInstalled(found) {
		return r.enter(found, subpath, i.Require)
	}
	module := Module{Package: name, Dir: found}
	switch {
	case found == "":
		return module, r.explainAbsence(dir, name)
	case !r.entersPackages:
		return module, nil
	}
	entered, err := r.enter(found, subpath, i.Require)
	module.File = entered.File
	return module, err
}

// findPackage returns the directory of a package, without symbolic links. A package of the project's
// own is found even before the package manager has linked it.
func (r *Resolver) findPackage(dir, name string) string {
	var installed string
	for dir := range r.upward(dir) {
		if found := r.stat(path.Join(dir, modulesDirectory, name)); found.isDir {
			installed = found.resolved
			break
		}
	}
	if IsInstalled(dir) || installed != "" && !IsInstalled(installed) {
		return installed
	}
	// Some package managers copy a local package, and the copy may be out of date.
	if linked := r.findLinked(dir, name); linked != "" {
		return linked
	}
	if installed != "" {
		return installed
	}
	return r.findInWorkspace(dir, name)
}

// findLinked returns the directory that a package.json gives in place of a version.
func (r *Resolver) findLinked(dir, name string) string {
	m, wanted := r.declaration(dir, name)
	protocol, written, _ := strings.Cut(wanted, ":")
	switch {
	case IsRelative(wanted):
		written = wanted
	case protocol != "file" && protocol != "link" && protocol != "portal":
		return ""
	}
	target, err := tree.Join(m.dir, written)
	if found := r.stat(target); err == nil && found.isDir && tree.Contains(r.boundary, found.resolved) {
		return found.resolved
	}
	return ""
}

// explainAbsence tells a package that an install would bring from one that it would not.
func (r *Resolver) explainAbsence(dir, name string) error {
	if IsInstalled(dir) {
		m := r.scope(dir)
		if m.Dependencies[name] == "" || m.OptionalDependencies[name] != "" {
			return ErrNotFound
		}
		return ErrNotInstalled
	}
	m, _ := r.declaration(dir, name)
	switch {
	case m == nil && !r.entersPackages && r.isLocked(dir, name):
		return nil // It comes with another package.
	case m == nil:
		return ErrNotFound
	case !r.entersPackages:
		return nil
	case m.OptionalDependencies[name] != "":
		return ErrNotFound
	default:
		return ErrNotInstalled
	}
}

// enter finds a subpath of the package in a directory.
func (r *Resolver) enter(dir, subpath string, require bool) (Module, error) {
	m := r.manifestIn(dir)
	switch {
	case m != nil && m.err != nil:
		return Module{}, m.err
	case m != nil && m.hasExports():
		target := exportedTarget(m.exported(), subpath, r.rules.conditions(require))
		if !strings.HasPrefix(target, "./") {
			return Module{}, fmt.Errorf("%s does not export %q to %s", r.tree.Name(path.Join(dir, manifestFile)), subpath, keyword(require))
		}
		subpath = target
	}
	module, err := r.resolvePath(dir, subpath)
	if errors.Is(err, ErrNotFound) && !IsInstalled(dir) {
		return Module{}, fmt.Errorf("the package in %s lacks the file that its %s names, and may have to be compiled first",
			r.tree.Name(dir), manifestFile)
	}
	return module, err
}

// resolvePrivate finds a specifier such as "#db" among the imports of a package.json.
func (r *Resolver) resolvePrivate(dir string, i Import) (Module, error) {
	m := r.scope(dir)
	i.Specifier = mappedTarget(parseTargets(m.Imports), i.Specifier, r.rules.conditions(i.Require))
	switch {
	case m.err != nil:
		return Module{}, m.err
	case i.Specifier == "":
		return Module{}, ErrNotFound
	case IsRelative(i.Specifier):
		return r.resolvePath(m.dir, i.Specifier)
	case IsBuiltin(i.Specifier):
		return Module{Builtin: i.Specifier}, nil
	default:
		return r.resolvePackage(m.dir, i)
	}
}

func (m *manifest) hasExports() bool { return len(m.Exports) > 0 && string(m.Exports) != "null" }
