package plugin

import (
	"cmp"
	"slices"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
)

// node is a resource, or a placeholder for a dependency that no resource declares.
type node struct {
	ref     ref
	state   state
	message string
	// object is nil for a placeholder.
	object resource
	// connection is nil for a Connection.
	connection *node
	needs      []*node
}

func newNode(k kind, object resource) *node {
	n := &node{ref: ref{kind: k, namespace: object.GetNamespace(), name: object.GetName()}, object: object}
	n.state, n.message = stateOf(object)
	return n
}

// project returns nil for a node that is no Project.
func (n *node) project() *v1alpha1.Project {
	project, _ := n.object.(*v1alpha1.Project)
	return project
}

// isUnready reports whether status --wait must wait for the node.
func (n *node) isUnready() bool {
	return n.state != stateReady && n.state != stateSuspended && n.state != stateExternal
}

func (n *node) dependencies() []*node {
	if n.connection == nil {
		return n.needs
	}
	return slices.Concat([]*node{n.connection}, n.needs)
}

// blockers are the dependencies that explain why n is not ready, if any do.
func (n *node) blockers() []*node {
	if n.state != stateWaiting && n.state != statePending && n.state != stateExternal {
		return nil
	}
	var blockers []*node
	for _, dependency := range n.dependencies() {
		if dependency.isUnready() {
			blockers = append(blockers, dependency)
		} else if dependency.state == stateExternal {
			blockers = append(blockers, dependency.blockers()...)
		}
	}
	return blockers
}

// isRootCause reports whether nothing else explains why n is not ready. Nodes
// that wait for each other are all root causes.
func (n *node) isRootCause() bool {
	blockers := n.blockers()
	return n.isUnready() && (len(blockers) == 0 || slices.Contains(reachable(blockers, (*node).blockers), n))
}

// withNeeds adds all that the nodes depend on, and sorts them for drawing.
func withNeeds(nodes []*node) []*node {
	all := reachable(nodes, (*node).dependencies)
	order := kinds()
	slices.SortFunc(all, func(a, b *node) int {
		return cmp.Or(
			cmp.Compare(a.ref.namespace, b.ref.namespace),
			cmp.Compare(slices.Index(order, a.ref.kind), slices.Index(order, b.ref.kind)),
			cmp.Compare(a.ref.name, b.ref.name),
		)
	})
	return all
}

// reachable returns the nodes, and all that next leads to from them, once each.
func reachable(nodes []*node, next func(*node) []*node) []*node {
	var found []*node
	seen := map[*node]bool{}
	for queue := slices.Clone(nodes); len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; !seen[n] {
			seen[n] = true
			found = append(found, n)
			queue = append(queue, next(n)...)
		}
	}
	return found
}

// roots returns, by Connection, the nodes from which all others can be reached:
// those that nothing needs, and a member of each cycle that they do not lead to.
func roots(nodes []*node) map[*node][]*node {
	needed := map[*node]bool{}
	for _, n := range nodes {
		for _, need := range n.needs {
			needed[need] = true
		}
	}
	byConnection := map[*node][]*node{}
	covered := map[*node]bool{}
	for _, cycles := range []bool{false, true} {
		// This goes backwards, so that a cycle comes before the packages that it needs.
		for _, n := range slices.Backward(nodes) {
			if n.connection == nil || n.object == nil || covered[n] || needed[n] && !cycles {
				continue
			}
			byConnection[n.connection] = append(byConnection[n.connection], n)
			for _, below := range reachable([]*node{n}, func(n *node) []*node { return n.needs }) {
				covered[below] = true
			}
		}
	}
	for _, group := range byConnection {
		slices.Reverse(group)
	}
	return byConnection
}
