// Package npm does what npm ci does, for files that are not trusted. It takes each package straight from
// package-lock.json, runs nothing, and writes only to a cache: the packages appear in the project through an
// Overlay.
package npm

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
	"github.com/wskctl/wskctl/pkg/internal/textfile"
)

const (
	modulesDirectory = "node_modules"
	// maxEntries bounds the packages of a lock file.
	maxEntries = 10_000
	// maxPathLength bounds a path in a lock file or a tarball.
	maxPathLength = 1024
)

// These remedies apply to many errors.
const (
	updateAdvice = "run npm install, and commit the lock file"
	renderAdvice = "commit what wskctl render --artifacts prints"
)

// lock is a package-lock.json of version 2 or 3.
type lock struct {
	LockfileVersion int
	// Packages has paths from the lock file's directory as its keys. That of the project itself is empty.
	Packages map[string]*entry
}

// entry is a package of the project's own, an installed package, or a link to the former.
type entry struct {
	// Name is set only if the path does not tell it, as for an alias.
	Name, Version       string
	Resolved, Integrity string
	Link                bool
	Optional, InBundle  bool
	OS, CPU, Libc       conditions
	Bin                 map[string]string
	requirements
}

// requirements are the packages that another asks for, with their ranges of versions.
type requirements struct {
	Dependencies, DevDependencies, OptionalDependencies map[string]string
}

// CheckLock returns an error for the lock file of another package manager.
func CheckLock(lockFile string) error {
	if path.Ext(lockFile) == ".json" {
		return nil
	}
	err := fmt.Errorf("packages are installed here only from package-lock.json, and not from %s", path.Base(lockFile))
	return diag.Wrap(err, diag.Unsupported, diag.Alternative{Text: renderAdvice}, diag.Alternative{Text: "switch to npm"})
}

func readLock(files *node.Resolver, lockFile string) (*lock, error) {
	var l lock
	if err := readJSON(files, lockFile, &l); err != nil {
		return nil, err
	}
	switch {
	case l.LockfileVersion != 2 && l.LockfileVersion != 3:
		return nil, diag.Wrap(errors.New("its lockfileVersion is not the number 2 or 3, and no other is read here"), diag.Unsupported,
			diag.Alternative{Text: "run npm install --lockfile-version 3"}, diag.Alternative{Text: renderAdvice})
	case len(l.Packages) > maxEntries:
		return nil, diag.Advise(fmt.Errorf("it has more than %d packages", maxEntries), "depend on fewer, or %s", renderAdvice)
	}
	for key, e := range l.Packages {
		if e == nil || len(key) > maxPathLength || key != "" && path.Clean(key) != key {
			return nil, diag.Advise(fmt.Errorf("its entry %.100q is not valid", key), updateAdvice)
		}
	}
	return &l, nil
}

// readJSON skips a field of another type, as npm does. Old packages have many.
func readJSON(files *node.Resolver, file string, into any) error {
	text, err := files.ReadFile(file)
	if err != nil {
		return diag.Advise(err, "check the file")
	}
	syntax, isInvalid := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), into))
	if !isInvalid {
		return nil
	}
	name := path.Base(file)
	if err := textfile.Placeholder([]byte(text)); err != nil {
		return fmt.Errorf("%s cannot be read: %w", name, err)
	}
	if strings.Contains(text, "\x00") {
		return diag.Advise(fmt.Errorf("%s is UTF-16 or binary, which npm does not read", name), "save it as UTF-8")
	}
	line := 1 + strings.Count(text[:syntax.Offset], "\n")
	return diag.Advise(fmt.Errorf("line %d of %s is not valid JSON: %w", line, name, syntax), updateAdvice)
}

// splitKey returns the key of the package whose node_modules has another, and the name that it has there.
// The name is empty for a package of the project's own.
func splitKey(key string) (parent, name string) {
	const separator = "/" + modulesDirectory + "/"
	i := strings.LastIndex("/"+key, separator)
	if i < 0 {
		return "", ""
	}
	return key[:max(i-1, 0)], key[i+len(separator)-1:]
}

// find returns the key of the package that another gets under a name, or "".
func (l *lock) find(from, name string) string {
	for dir := path.Clean(from); ; dir = path.Dir(dir) {
		if key := path.Join(dir, modulesDirectory, name); l.Packages[key] != nil {
			return key
		}
		if dir == "." || path.Base(dir) == ".." {
			return ""
		}
	}
}

// comesWithParent reports whether a package is in the tarball of one above it. The lock marks those that the
// project itself would bundle in the same way, and they have to be downloaded.
func (l *lock) comesWithParent(key string) bool {
	for l.Packages[key] != nil && l.Packages[key].InBundle {
		key, _ = splitKey(key)
		if parent := l.Packages[key]; parent != nil && !parent.InBundle {
			return node.IsInstalled(key)
		}
		if key == "" {
			break
		}
	}
	return false
}

// locate returns the path in the file system of a path that a lock file in dir holds.
func locate(dir, written, boundary string) (string, error) {
	file, err := tree.Join(dir, written)
	if err != nil || path.IsAbs(written) || len(written) > maxPathLength || !tree.Contains(path.Clean(boundary), file) {
		return "", diag.Advise(fmt.Errorf("%.100q is outside the repository", written), "move it into the repository")
	}
	return file, nil
}
