package esbuild

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/diag"
)

// Snapshot is graphs as plain data, which can be sent to another process. It holds a module once,
// however many of the graphs share it. The same graphs always give the same snapshot.
type Snapshot struct {
	Graphs  []graphSnapshot
	Modules []moduleSnapshot
}

type graphSnapshot struct {
	Entry        Entry
	Diagnostics  diag.List
	IsModule     bool
	Locks        []lockSnapshot
	ToInstall    []string
	InstallError *diag.Diagnostic
	// Modules has indexes of the snapshot's Modules.
	Modules  []int
	Tsconfig string
	Extends  []string
	Packages map[string]string
	Root     string
}

type lockSnapshot struct {
	File string
	Sum  [sha256.Size]byte
}

type moduleSnapshot struct {
	File, Text string
	// Code is empty if it is the same as Text.
	Code    string
	Sum     [sha256.Size]byte
	Traits  node.Traits
	Imports []importSnapshot
}

type importSnapshot struct {
	Import node.Import
	Target node.Module
}

// NewSnapshot returns the snapshot of some graphs.
func NewSnapshot(graphs []*Graph) Snapshot {
	var s Snapshot
	indexes := map[*module]int{}
	for _, g := range graphs {
		saved := graphSnapshot{
			Entry: g.Entry, Diagnostics: g.Diagnostics, IsModule: g.IsModule, ToInstall: g.ToInstall, InstallError: g.InstallError,
			Tsconfig: g.tsconfig, Extends: g.extends, Packages: g.packages, Root: g.root,
		}
		for _, lock := range g.Locks {
			saved.Locks = append(saved.Locks, lockSnapshot{lock.File, lock.Sum})
		}
		for _, file := range slices.Sorted(maps.Keys(g.modules)) {
			m := g.modules[file]
			if _, known := indexes[m]; !known {
				indexes[m] = len(s.Modules)
				s.Modules = append(s.Modules, m.snapshot(file))
			}
			saved.Modules = append(saved.Modules, indexes[m])
		}
		s.Graphs = append(s.Graphs, saved)
	}
	return s
}

func (m *module) snapshot(file string) moduleSnapshot {
	saved := moduleSnapshot{File: file, Text: m.text, Sum: m.sum, Traits: m.traits}
	if m.code != m.text {
		saved.Code = m.code
	}
	for i, target := range m.imports {
		saved.Imports = append(saved.Imports, importSnapshot{i, target})
	}
	slices.SortFunc(saved.Imports, func(a, b importSnapshot) int {
		if a.Import.Specifier != b.Import.Specifier {
			return cmp.Compare(a.Import.Specifier, b.Import.Specifier)
		}
		if a.Import.Require {
			return 1
		}
		return -1
	})
	return saved
}

// Files returns the number of files in the graphs. A file counts once for each graph that has it.
func (s Snapshot) Files() (files int) {
	for _, g := range s.Graphs {
		files += len(g.Modules)
	}
	return files
}

// Restore returns the graphs of a snapshot. It reads no file.
func (b *Bundler) Restore(s Snapshot) []*Graph {
	modules := make([]*module, len(s.Modules))
	for i, saved := range s.Modules {
		modules[i] = saved.restore()
	}
	// Graphs share a run only if they have the very same locks.
	locks := map[string]*node.Lock{}
	resolver := node.NewResolver(b.Tree, ".", false)
	graphs := make([]*Graph, len(s.Graphs))
	for i, saved := range s.Graphs {
		g := &Graph{
			Entry: saved.Entry, Diagnostics: saved.Diagnostics, IsModule: saved.IsModule,
			ToInstall: saved.ToInstall, InstallError: saved.InstallError,
			tree: b.Tree, modules: map[string]*module{},
			tsconfig: saved.Tsconfig, extends: saved.Extends, packages: saved.Packages, root: saved.Root,
		}
		for _, lock := range saved.Locks {
			if locks[lock.File] == nil {
				locks[lock.File] = resolver.RestoreLock(lock.File, lock.Sum)
			}
			g.Locks = append(g.Locks, locks[lock.File])
		}
		for _, index := range saved.Modules {
			g.modules[s.Modules[index].File] = modules[index]
		}
		graphs[i] = g
	}
	return graphs
}

func (s moduleSnapshot) restore() *module {
	m := &module{text: s.Text, code: cmp.Or(s.Code, s.Text), sum: s.Sum, traits: s.Traits, imports: map[node.Import]node.Module{}}
	for _, i := range s.Imports {
		m.imports[i.Import] = i.Target
	}
	return m
}
