package graph

import (
	"context"
	"errors"
	"slices"
)

// ErrCycle is the outcome of a node that waits, in the end, for itself.
var ErrCycle = errors.New("waits for a cycle")

// Outcome is what became of a node that did not succeed.
type Outcome[N comparable] struct {
	// Err is the node's own error or, if it was skipped, the reason.
	Err error
	// Skipped says that the node was never visited.
	Skipped bool
	// Cause is the node whose failure is to blame, if Blocked.
	Cause   N
	Blocked bool
}

// Walk visits each node once all that it needs has succeeded, at most limit at
// a time. A failure skips the node's dependants, and the rest goes on. Once ctx
// ends nothing more starts. Walk returns when no visit is running, with the
// outcome of every node that did not succeed.
func (g *Graph[N]) Walk(ctx context.Context, limit int, visit func(N) error) map[N]Outcome[N] {
	type result struct {
		node N
		err  error
	}
	w := g.newWalk()
	results := make(chan result)
	for running := 0; ; running-- {
		for ; running < max(limit, 1) && !w.ready.empty() && ctx.Err() == nil; running++ {
			node := w.ready.pop()
			go func() { results <- result{node, visit(node)} }()
		}
		if running == 0 {
			break
		}
		done := <-results
		w.finish(done.node, done.err)
	}
	reason := context.Cause(ctx)
	if reason == nil {
		reason = ErrCycle
	}
	for node := range w.waiting {
		w.outcomes[node] = Outcome[N]{Err: reason, Skipped: true}
	}
	return w.outcomes
}

type walk[N comparable] struct {
	dependants map[N][]N
	// waiting counts the unmet needs of each node that has no outcome yet.
	waiting  map[N]int
	ready    *queue[N]
	outcomes map[N]Outcome[N]
}

func (g *Graph[N]) newWalk() *walk[N] {
	w := &walk[N]{
		dependants: map[N][]N{},
		waiting:    make(map[N]int, len(g.nodes)),
		ready:      &queue[N]{chain: make(map[N]int, len(g.nodes))},
		outcomes:   map[N]Outcome[N]{},
	}
	for _, node := range slices.Backward(g.Order()) {
		w.waiting[node] = len(g.needs[node])
		for _, needed := range g.needs[node] {
			w.dependants[needed] = append(w.dependants[needed], node)
			w.ready.chain[needed] = max(w.ready.chain[needed], w.ready.chain[node]+1)
		}
	}
	for _, node := range g.nodes {
		if w.waiting[node] == 0 {
			w.ready.push(node)
		}
	}
	return w
}

func (w *walk[N]) finish(node N, err error) {
	delete(w.waiting, node)
	if err != nil {
		w.outcomes[node] = Outcome[N]{Err: err}
		w.skipDependants(node, Outcome[N]{Err: err, Skipped: true, Cause: node, Blocked: true})
		return
	}
	for _, dependant := range w.dependants[node] {
		if unmet, open := w.waiting[dependant]; open {
			w.waiting[dependant]--
			if unmet == 1 {
				w.ready.push(dependant)
			}
		}
	}
}

func (w *walk[N]) skipDependants(node N, outcome Outcome[N]) {
	for _, dependant := range w.dependants[node] {
		if _, open := w.waiting[dependant]; open {
			delete(w.waiting, dependant)
			w.outcomes[dependant] = outcome
			w.skipDependants(dependant, outcome)
		}
	}
}

// queue hands out first the nodes with the longest chain of dependants, since
// that chain bounds the walk's time; among equals, the oldest.
type queue[N comparable] struct {
	chain   map[N]int
	byChain [][]N
}

func (q *queue[N]) push(node N) {
	chain := q.chain[node]
	for len(q.byChain) <= chain {
		q.byChain = append(q.byChain, nil)
	}
	q.byChain[chain] = append(q.byChain[chain], node)
}

// empty also drops the used-up top levels, which pop relies on.
func (q *queue[N]) empty() bool {
	for len(q.byChain) > 0 && len(q.byChain[len(q.byChain)-1]) == 0 {
		q.byChain = q.byChain[:len(q.byChain)-1]
	}
	return len(q.byChain) == 0
}

func (q *queue[N]) pop() N {
	top := &q.byChain[len(q.byChain)-1]
	node := (*top)[0]
	*top = (*top)[1:]
	return node
}
