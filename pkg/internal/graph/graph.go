// Package graph orders things that need one another, finds cycles, and walks
// the order concurrently.
package graph

import "slices"

// Graph is a set of nodes and what each needs. Everything that it returns
// follows the order in which nodes and needs were added. The zero value is empty.
type Graph[N comparable] struct {
	nodes []N
	needs map[N][]N
}

// Add adds a node, unless it is there already.
func (g *Graph[N]) Add(node N) {
	if g.Has(node) {
		return
	}
	if g.needs == nil {
		g.needs = map[N][]N{}
	}
	g.nodes = append(g.nodes, node)
	g.needs[node] = nil
}

// Has reports whether the node was added.
func (g *Graph[N]) Has(node N) bool {
	_, ok := g.needs[node]
	return ok
}

// Need makes node wait for needed. It does nothing unless both were added.
func (g *Graph[N]) Need(node, needed N) {
	if g.Has(node) && g.Has(needed) {
		g.needs[node] = append(g.needs[node], needed)
	}
}

// Nodes lists every node.
func (g *Graph[N]) Nodes() []N { return slices.Clone(g.nodes) }

// Needs lists what the node waits for directly.
func (g *Graph[N]) Needs(node N) []N {
	var needs []N
	seen := map[N]bool{}
	for _, needed := range g.needs[node] {
		if !seen[needed] {
			seen[needed] = true
			needs = append(needs, needed)
		}
	}
	return needs
}

// Closure lists the roots and all that they need, each after what it needs.
func (g *Graph[N]) Closure(roots ...N) []N {
	order, _ := g.search(roots)
	return order
}

// Order lists every node, each after what it needs, as far as cycles allow.
func (g *Graph[N]) Order() []N { return g.Closure(g.nodes...) }

// Cycles returns paths that end where they start. Without the last step of
// each, the graph has none.
func (g *Graph[N]) Cycles() [][]N {
	_, cycles := g.search(g.nodes)
	return cycles
}

// BreakCycles drops the last step of every cycle.
func (g *Graph[N]) BreakCycles() {
	for _, cycle := range g.Cycles() {
		from, to := cycle[len(cycle)-2], cycle[len(cycle)-1]
		g.needs[from] = slices.DeleteFunc(g.needs[from], func(needed N) bool { return needed == to })
	}
}

func (g *Graph[N]) search(roots []N) (order []N, cycles [][]N) {
	const finished = -1
	var path []N
	depth := make(map[N]int, len(roots))
	var visit func(node N)
	visit = func(node N) {
		if at, seen := depth[node]; seen {
			if at != finished {
				cycles = append(cycles, append(slices.Clone(path[at:]), node))
			}
			return
		}
		depth[node] = len(path)
		path = append(path, node)
		for _, needed := range g.Needs(node) {
			visit(needed)
		}
		path = path[:len(path)-1]
		depth[node] = finished
		order = append(order, node)
	}
	for _, root := range roots {
		if g.Has(root) {
			visit(root)
		}
	}
	return order, cycles
}
