package node

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"sync"
)

const manifestFile = "package.json"

// manifest is a package.json.
type manifest struct {
	Name, Version, Type, Main, Module, Browser string
	Exports, Imports, SideEffects, Workspaces  json.RawMessage

	Dependencies, DevDependencies, OptionalDependencies, PeerDependencies map[string]string

	dir string
	// exported is Exports, parsed once for all imports. A package can export thousands of files.
	exported func() targets
	// err says why the file could not be read.
	err error
}

// manifestIn returns the package.json of a directory, or nil.
func (r *Resolver) manifestIn(dir string) *manifest {
	m, known := r.manifests[dir]
	if known {
		return m
	}
	if file := path.Join(dir, manifestFile); r.isFile(file) {
		m = &manifest{dir: dir}
		m.err = r.readManifest(file, m)
		m.exported = sync.OnceValue(func() targets { return parseTargets(m.Exports) })
	}
	r.manifests[dir] = m
	return m
}

func (r *Resolver) readManifest(file string, m *manifest) error {
	text, err := r.ReadFile(file)
	if err != nil {
		return err
	}
	// Node.js too skips a field of another type.
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), m)); ok {
		return fmt.Errorf("%s is not valid JSON: %w", r.tree.Name(file), syntax)
	}
	return nil
}

// scope returns the package.json that applies to the files of a directory. It is empty if none does.
func (r *Resolver) scope(dir string) *manifest {
	for dir := range r.upward(dir) {
		if m := r.manifestIn(dir); m != nil {
			return m
		}
	}
	return &manifest{}
}

// declaration returns the nearest package.json that lists a package, and the version that it asks for.
func (r *Resolver) declaration(dir, name string) (*manifest, string) {
	for dir := range r.upward(dir) {
		m := r.manifestIn(dir)
		if m == nil {
			continue
		}
		if wanted := cmp.Or(m.OptionalDependencies[name], m.Dependencies[name], m.DevDependencies[name], m.PeerDependencies[name]); wanted != "" {
			return m, wanted
		}
	}
	return nil, ""
}

// Traits is what a package.json says about the files that it applies to.
type Traits struct {
	// IsModule says that Node.js takes a .js file for an ES module.
	IsModule bool
	// IsPure says that a file may be left out if nothing of it is used.
	IsPure bool
}

// Traits returns the traits of a file.
func (r *Resolver) Traits(file string) Traits {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := r.scope(path.Dir(file))
	return Traits{IsModule: m.Type == "module", IsPure: string(m.SideEffects) == "false"}
}

// Version returns the version of the package in a directory.
func (r *Resolver) Version(dir string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if m := r.manifestIn(dir); m != nil {
		return m.Version
	}
	return ""
}
