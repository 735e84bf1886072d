package node

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
)

// maxNesting bounds the node_modules within one another, which a cycle of versions would make endless.
const maxNesting = 32

// Placement is a package, and the path that it has in an archive.
type Placement struct{ Dir, Place string }

// installFields are the fields of a package.json that matter only to an installation.
type installFields struct {
	PackageManager       string
	PeerDependenciesMeta map[string]struct{ Optional bool }
}

func (r *Resolver) installFields(dir string) (fields installFields) {
	text, _ := r.ReadFile(path.Join(dir, manifestFile)) // Its manifest has the error.
	_ = json.Unmarshal([]byte(text), &fields)
	return fields
}

// LockToInstall returns the one lock file that says what the code in a directory depends on.
func (r *Resolver) LockToInstall(dir string) (*Lock, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	locks, err := r.locksFor(dir)
	if err != nil {
		return nil, err
	}
	if len(locks) == 0 {
		return nil, r.noLockError(dir)
	}
	root := path.Dir(locks[0].File)
	if own := r.scope(dir); own.dir != root && len(own.Dependencies) > 0 && len(r.workspacePatterns(root)) == 0 {
		return nil, r.noLockError(dir) // That lock file is another project's.
	}
	chosen, _, _ := strings.Cut(r.installFields(root).PackageManager, "@")
	if i := slices.IndexFunc(locks, func(l *Lock) bool { return l.manager() == chosen }); i >= 0 {
		return locks[i], nil
	}
	if last := locks[len(locks)-1]; last.manager() != locks[0].manager() {
		err := fmt.Errorf("%s and %s are the lock files of different package managers", r.tree.Name(locks[0].File), r.tree.Name(last.File))
		return nil, diag.Advise(err, "remove one, or set packageManager in package.json")
	}
	return locks[0], nil
}

func (r *Resolver) noLockError(dir string) error {
	return diag.Wrap(fmt.Errorf("there is no lock file to say which packages to install for %s", r.tree.Name(dir)), diag.MissingFile,
		diag.Alternative{Text: "run npm install, or that of pnpm, yarn or bun, and commit the lock file"})
}

func (l *Lock) manager() string {
	name := path.Base(l.File)
	if path.Ext(name) == ".json" {
		return "npm"
	}
	return name[:strings.IndexAny(name, "-.")]
}

// runtimeDependencies returns the names of what a package needs in order to run, and for each whether
// it must be there.
func (r *Resolver) runtimeDependencies(m *manifest) (required map[string]bool) {
	required = map[string]bool{}
	if len(m.PeerDependencies) > 0 {
		meta := r.installFields(m.dir).PeerDependenciesMeta
		for name := range m.PeerDependencies {
			if !meta[name].Optional {
				required[name] = false // Not every package manager installs peers.
			}
		}
	}
	for name := range m.Dependencies {
		required[name] = true
	}
	for name := range m.OptionalDependencies {
		required[name] = false
	}
	return required
}

// Dependencies is what the code in a directory needs in order to run. It is the same whether or not
// anything is installed, and is zero if the code needs nothing.
type Dependencies struct {
	// Wanted has the names and versions that its package.json asks for.
	Wanted []string
	// Local has the directories of the project's own packages among them, and among theirs.
	Local []string
	// LockFile is the path of the lock file to install from, and LockSum is its Lock.Sum.
	LockFile string
	LockSum  [sha256.Size]byte
}

// Dependencies returns those of the code in a directory.
func (r *Resolver) Dependencies(dir string) (Dependencies, error) {
	local, wanted, err := r.localPackages(dir)
	if err != nil || len(wanted) == 0 {
		return Dependencies{}, err
	}
	lock, err := r.LockToInstall(dir)
	if err != nil {
		return Dependencies{}, err
	}
	return Dependencies{Wanted: wanted, Local: local, LockFile: lock.File, LockSum: lock.Sum}, nil
}

func (r *Resolver) localPackages(dir string) (dirs, wanted []string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	own := r.scope(dir)
	if own.dir == "" {
		return nil, nil, diag.Wrap(fmt.Errorf("there is no package.json for %s", r.tree.Name(dir)), diag.MissingFile,
			diag.Alternative{Text: "list the dependencies in one"}, diag.Alternative{Text: "remove install"})
	}
	for _, name := range slices.Sorted(maps.Keys(r.runtimeDependencies(own))) {
		_, version := r.declaration(own.dir, name)
		wanted = append(wanted, name+"@"+version)
	}
	queue := []*manifest{own}
	for i := 0; i < len(queue); i++ {
		if queue[i].err != nil {
			return nil, nil, queue[i].err
		}
		for _, name := range slices.Sorted(maps.Keys(r.runtimeDependencies(queue[i]))) {
			found := r.findPackage(queue[i].dir, name)
			if found == "" || IsInstalled(found) || found == own.dir || slices.Contains(dirs, found) {
				continue
			}
			dirs = append(dirs, found)
			if m := r.manifestIn(found); m != nil {
				queue = append(queue, m)
			}
		}
	}
	return dirs, wanted, nil
}

// Layout arranges the installed packages that the code in a directory needs in order to run. Each finds
// the same packages as it does on disk, but through plain directories, whichever package manager has
// linked or hoisted them.
func (r *Resolver) Layout(dir string) ([]Placement, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	taken := places{}
	// The order is breadth first, so that a package is placed before any that it could hide another from.
	queue := []Placement{{Dir: r.scope(dir).dir, Place: "."}}
	for i := 0; i < len(queue); i++ {
		added, err := r.placeDependencies(queue[i], taken)
		if err != nil {
			return nil, err
		}
		queue = append(queue, added...)
	}
	return queue[1:], nil
}

func (r *Resolver) placeDependencies(parent Placement, taken places) (added []Placement, err error) {
	m := r.manifestIn(parent.Dir)
	switch {
	case m == nil:
		return nil, nil
	case m.err != nil:
		return nil, m.err
	case strings.Count(parent.Place, modulesDirectory) > maxNesting:
		return nil, diag.Advise(errors.New("versions of the packages depend on one another in a cycle"), "bundle the function")
	}
	required := r.runtimeDependencies(m)
	for _, name := range slices.Sorted(maps.Keys(required)) {
		found := r.findPackage(parent.Dir, name)
		if !isPackageName(name) || found == "" && required[name] {
			return nil, diag.Advise(fmt.Errorf("%s needs %q, which no node_modules has", r.tree.Name(path.Join(m.dir, manifestFile)), name),
				"update the lock file; with Yarn, set nodeLinker to node-modules")
		}
		if place := taken.choose(parent.Place, name, found); found != "" && place != "" {
			taken[place] = found
			added = append(added, Placement{Dir: found, Place: place})
		}
	}
	return added, nil
}

// isPackageName reports whether a name stays below node_modules.
func isPackageName(name string) bool {
	own, _ := SplitPackage(name)
	return own == name && path.Clean(name) == name && !strings.HasPrefix(name, ".") && !path.IsAbs(name)
}

// places has the directory of the package at each path of an archive.
type places map[string]string

// choose returns where to put a package so that its parent finds it, or "" if it already does.
func (p places) choose(parent, name, dir string) string {
	for at := parent; ; at = path.Dir(at) {
		other, isTaken := p[path.Join(at, modulesDirectory, name)]
		switch {
		case isTaken && other == dir:
			return ""
		case isTaken:
			return path.Join(parent, modulesDirectory, name)
		case at == ".":
			return path.Join(modulesDirectory, name)
		}
	}
}
