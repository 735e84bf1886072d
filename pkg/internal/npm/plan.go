package npm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
	"github.com/wskctl/wskctl/pkg/internal/source"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

// These match what may become a part of a path or a URL. Old packages have names that npm would now refuse.
var (
	validName    = lazyregexp.New(`^(@[\w.~!*'()-]{1,214}/)?[\w~!*'()-][\w.~!*'()-]{0,213}$`)
	validVersion = lazyregexp.New(`^[\w.+-]{1,256}$`)
)

// Plan is what a lock file asks for. Its paths are those of the file system, and lie within its boundary.
type Plan struct {
	// Emptied has the node_modules directories, whose own contents an installation replaces.
	Emptied  []string
	Packages []Package
	// Links has the directory that each link leads to.
	Links map[string]string
}

// Package is a tarball, and the directory that it is unpacked to.
type Package struct {
	Dir           string
	Name, Version string
	// URL is where the lock file says that the tarball is, and File is its path if it is in the repository.
	// If both are empty, it is in the registry.
	URL, File string
	Integrity Integrity
	// Programs has the paths in the package that npm makes executable.
	Programs []string
}

// String names the package in messages.
func (p Package) String() string { return p.Name + "@" + p.Version }

// ReadPlan reads a lock file, and checks it against the package.json files that it was made from. No path
// in it may lead out of boundary. It takes memory in proportion to those files.
func ReadPlan(files tree.Tree, lockFile, boundary string) (Plan, error) {
	resolver := node.NewResolver(files, boundary, false)
	l, err := readLock(resolver, lockFile)
	if err != nil {
		return Plan{}, err
	}
	omitted, err := l.forOtherPlatforms()
	if err != nil {
		return Plan{}, err
	}
	p := &planner{
		lock: l, files: resolver, dir: path.Dir(lockFile), boundary: boundary, Plan: Plan{Links: map[string]string{}},
	}
	if l.Packages[""] == nil {
		return Plan{}, diag.Advise(errors.New("it has no entry for the project itself"), updateAdvice)
	}
	for _, key := range slices.Sorted(maps.Keys(l.Packages)) {
		if omitted[key] || l.comesWithParent(key) {
			continue
		}
		if err := p.add(key, l.Packages[key]); err != nil {
			return Plan{}, err
		}
	}
	return p.Plan, nil
}

type planner struct {
	Plan
	lock  *lock
	files *node.Resolver
	// dir is the lock file's directory.
	dir, boundary string
}

func (p *planner) add(key string, e *entry) error {
	dir, err := locate(p.dir, key, p.boundary)
	if err != nil {
		return fmt.Errorf("its package %w", err)
	}
	_, name := splitKey(key)
	switch {
	case name == "" && strings.HasPrefix(key, ".."): // npm installs nothing for a package outside the project.
		return nil
	case name == "":
		p.Emptied = append(p.Emptied, path.Join(dir, modulesDirectory))
		return p.lock.checkUpToDate(p.files, key, dir)
	case !validName().MatchString(name):
		return diag.Advise(fmt.Errorf("%.100q is not the name of a package", name), updateAdvice)
	case e.Link, strings.HasPrefix(e.Resolved, "file:") && e.Integrity == "":
		err = p.addLink(dir, strings.TrimPrefix(e.Resolved, "file:"))
	default:
		err = p.addPackage(Package{Dir: dir, Name: cmp.Or(e.Name, name), Version: e.Version}, e)
	}
	if err != nil {
		return fmt.Errorf("%s cannot be installed: %w", name, err)
	}
	return nil
}

func (p *planner) addLink(dir, written string) error {
	target, err := locate(p.dir, written, p.boundary)
	if err != nil {
		return err
	}
	if node.IsInstalled(target) {
		return diag.Advise(fmt.Errorf("it is a link to %q, which is not a package of the project's own", written), renderAdvice)
	}
	p.Links[dir] = target
	return nil
}

func (p *planner) addPackage(pkg Package, e *entry) (err error) {
	file, isFile := strings.CutPrefix(e.Resolved, "file:")
	switch {
	case strings.HasPrefix(e.Resolved, "git"):
		return diag.Wrap(errors.New("it comes from git, so installing it would run its scripts"), diag.Unsupported,
			diag.Alternative{Text: "depend on a published version"}, diag.Alternative{Text: renderAdvice})
	case !validName().MatchString(pkg.Name) || !validVersion().MatchString(pkg.Version):
		return diag.Advise(errors.New("its name or its version is not valid"), updateAdvice)
	case isFile:
		pkg.File, err = locate(p.dir, file, p.boundary)
	case e.Resolved != "":
		pkg.URL = e.Resolved
		_, err = source.ParseURL(e.Resolved)
	}
	if err != nil {
		return err
	}
	pkg.Integrity, err = parseIntegrity(e.Integrity)
	if err != nil {
		return err
	}
	for _, program := range slices.Sorted(maps.Values(e.Bin)) {
		pkg.Programs = append(pkg.Programs, path.Clean(program))
	}
	p.Packages = append(p.Packages, pkg)
	return nil
}
