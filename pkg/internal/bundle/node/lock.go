package node

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

// Lock is a package manager's lock file.
type Lock struct {
	// File is its path in the file system.
	File string
	// Sum is the same whichever line endings the checkout has.
	Sum [sha256.Size]byte

	// versions is parsed only for a bundle that is made. Its keys are paths for npm, and else names.
	versions func() map[string][]string
}

// Locks returns the lock files of the nearest directory that has any, at or above dir.
func (r *Resolver) Locks(dir string) ([]*Lock, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.locksFor(dir)
}

func (r *Resolver) locksFor(dir string) ([]*Lock, error) {
	for dir := range r.upward(dir) {
		if r.manifestIn(dir) == nil {
			continue
		}
		locks, err := r.locksIn(dir)
		if len(locks) > 0 || err != nil {
			return locks, err
		}
	}
	return nil, nil
}

func (r *Resolver) locksIn(dir string) ([]*Lock, error) {
	locks, known := r.locks[dir]
	if known {
		return locks, nil
	}
	for _, name := range []string{"npm-shrinkwrap.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"} {
		file := path.Join(dir, name)
		if !r.isFile(file) {
			continue
		}
		text, err := r.ReadFile(file)
		if err != nil {
			return nil, err
		}
		text = strings.ReplaceAll(text, "\r\n", "\n")
		versions := sync.OnceValue(func() map[string][]string { return parseLock(file, text) })
		locks = append(locks, &Lock{File: file, Sum: sha256.Sum256([]byte(text)), versions: versions})
	}
	r.locks[dir] = locks
	return locks, nil
}

// RestoreLock returns a lock file that another process has digested. It is read only if a package is verified.
func (r *Resolver) RestoreLock(file string, sum [sha256.Size]byte) *Lock {
	versions := func() map[string][]string {
		text, _ := r.ReadFile(file) // A lock that cannot be read has no packages, so all are refused.
		return parseLock(file, strings.ReplaceAll(text, "\r\n", "\n"))
	}
	return &Lock{File: file, Sum: sum, versions: sync.OnceValue(versions)}
}

// isLocked reports whether a lock file has a package.
func (r *Resolver) isLocked(dir, name string) bool {
	locks, _ := r.locksFor(dir) // The digest meets the same error.
	return slices.ContainsFunc(locks, func(l *Lock) bool {
		return len(l.versions()[name]) > 0 || len(l.versions()[path.Join(modulesDirectory, name)]) > 0
	})
}

// Verify returns an error unless one of the lock files has an installed package in its version.
func (r *Resolver) Verify(locks []*Lock, module Module) error {
	version := r.Version(module.Dir)
	var first error
	for _, lock := range locks {
		locked, listsAll := lock.find(module)
		switch {
		case slices.Contains(locked, version), len(locked) == 0 && !listsAll:
			return nil
		case first != nil:
		case len(locked) == 0:
			first = fmt.Errorf("%s %s is installed, but %s does not have it", module.Package, version, r.tree.Name(lock.File))
		default:
			first = fmt.Errorf("%s %s is installed, but %s has %s", module.Package, version, r.tree.Name(lock.File), locked[0])
		}
	}
	return first
}

// find returns the versions that the lock has for a package, and whether it would have to have one.
func (l *Lock) find(module Module) (versions []string, listsAll bool) {
	switch path.Ext(l.File) {
	case ".lockb": // The format is binary, and not documented.
		return nil, false
	case ".json":
		place := tree.Rel(path.Dir(l.File), module.Dir)
		if _, below, ok := strings.Cut(place, modulesDirectory+"/"); ok && IsRelative(place) { // node_modules is a link
			place = path.Join(modulesDirectory, below)
		}
		return l.versions()[place], true
	default:
		// Only npm lists what a package ships in its own node_modules.
		isNested := strings.Count(module.Dir, modulesDirectory+"/") > 1 && !strings.Contains(module.Dir, modulesDirectory+"/.")
		return l.versions()[module.Package], !isNested
	}
}

func parseLock(file, text string) map[string][]string {
	versions := map[string][]string{}
	if path.Ext(file) != ".json" {
		parseLines(text, versions)
		return versions
	}
	var root npmEntry
	_ = json.Unmarshal([]byte(text), &root) // A lock that is not valid has no packages, so all are refused.
	root.collect("", versions)
	return versions
}

// npmEntry is package-lock.json, or a package in its first format.
type npmEntry struct {
	Version      string
	Packages     map[string]struct{ Version string }
	Dependencies map[string]npmEntry
}

func (e npmEntry) collect(dir string, versions map[string][]string) {
	for place, installed := range e.Packages {
		versions[place] = []string{installed.Version}
	}
	if len(e.Packages) > 0 {
		return
	}
	for name, dependency := range e.Dependencies {
		place := path.Join(dir, modulesDirectory, name)
		versions[place] = []string{versionOf(dependency.Version)}
		dependency.collect(place, versions)
	}
}

// parseLines reads the lock files of Yarn, pnpm and Bun. In all their formats, a package is either a
// key that has its name and version, or a key followed by a line with its version.
func parseLines(text string, versions map[string][]string) {
	var names []string
	for line := range strings.Lines(text) {
		fields := strings.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(" \t\n\"',[", c) })
		switch {
		case len(fields) == 0:
		case len(fields) == 2 && strings.TrimSuffix(fields[0], ":") == "version":
			for _, name := range names {
				versions[name] = append(versions[name], versionOf(fields[1]))
			}
		case strings.Contains(line, `": ["`) && len(fields) > 2: // Bun's key ends in the name under which it is installed.
			name, _ := splitKey(fields[2])
			for _, name := range []string{name, fields[0]} {
				versions[name] = append(versions[name], versionOf(fields[2]))
			}
		case strings.HasSuffix(line, ":\n") || strings.HasSuffix(line, ": {}\n"):
			names = parseKeys(fields, versions)
		case len(fields) == 2 && strings.HasSuffix(fields[0], ":") && strings.Contains(fields[1][1:], "@"): // pnpm's alias
			name := strings.TrimSuffix(fields[0], ":")
			versions[name] = append(versions[name], versionOf(fields[1]))
		}
	}
}

// parseKeys records the versions that keys hold, and returns their names.
func parseKeys(keys []string, versions map[string][]string) (names []string) {
	for _, key := range keys {
		name, version := splitKey(strings.TrimSuffix(key, ":"))
		if version != "" && version[0] >= '0' && version[0] <= '9' {
			versions[name] = append(versions[name], version)
		}
		names = append(names, name)
	}
	return names
}

// splitKey splits "name@version", or pnpm's older "/name/version", and drops the peers that may follow.
func splitKey(key string) (name, version string) {
	key, _, _ = strings.Cut(strings.TrimPrefix(key, "/"), "(")
	name, subpath := SplitPackage(key)
	if at := strings.Index(name[min(1, len(name)):], "@"); at >= 0 {
		return key[:at+1], key[at+2:]
	}
	version, _, _ = strings.Cut(strings.TrimLeft(subpath, "./"), "_")
	return name, version
}

// versionOf returns the version in a text such as "1.2.3(peer@4)" or "npm:name@1.2.3".
func versionOf(text string) string {
	text, _, _ = strings.Cut(text, "(")
	return text[strings.LastIndex(text, "@")+1:]
}
