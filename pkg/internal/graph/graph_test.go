package graph

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// parse reads "a:b,c" as a needing b and c.
func parse(specs ...string) *Graph[string] {
	var g Graph[string]
	for _, spec := range specs {
		node, _, _ := strings.Cut(spec, ":")
		g.Add(node)
	}
	for _, spec := range specs {
		node, needs, _ := strings.Cut(spec, ":")
		for needed := range strings.SplitSeq(needs, ",") {
			g.Need(node, needed)
		}
	}
	return &g
}

func TestOrderAndClosure(t *testing.T) {
	g := parse("rule:trigger,function,function", "function:package,outside", "package", "trigger", "other")
	assert.Equal(t, []string{"trigger", "package", "function", "rule", "other"}, g.Order())
	assert.Equal(t, []string{"package", "function"}, g.Closure("function", "outside"))
	assert.Equal(t, []string{"trigger", "function"}, g.Needs("rule"))
	assert.Empty(t, g.Cycles())
}

func TestCyclesArePaths(t *testing.T) {
	g := parse("entry:a", "a:b", "b:c", "c:a", "self:self")
	assert.Equal(t, [][]string{{"a", "b", "c", "a"}, {"self", "self"}}, g.Cycles())
	require.ErrorIs(t, g.Walk(t.Context(), 1, func(string) error { return nil })["entry"].Err, ErrCycle)

	g.BreakCycles()
	assert.Empty(t, g.Walk(t.Context(), 1, func(string) error { return nil }))
}

func TestFailureSkipsOnlyItsDependants(t *testing.T) {
	broken := errors.New("broken")
	var visited []string
	outcomes := parse("a", "b:a,ok", "c:b", "ok", "after:ok").Walk(t.Context(), 1, func(node string) error {
		visited = append(visited, node)
		return map[string]error{"a": broken}[node]
	})
	blocked := Outcome[string]{Err: broken, Skipped: true, Cause: "a", Blocked: true}
	assert.Equal(t, map[string]Outcome[string]{"a": {Err: broken}, "b": blocked, "c": blocked}, outcomes)
	assert.ElementsMatch(t, []string{"a", "ok", "after"}, visited)
}

func TestWalkHasNoPhasesAndKeepsItsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		var finished []string
		running := 0
		parse("spare", "slow", "a", "b:a", "c:b").Walk(t.Context(), 3, func(node string) error {
			mu.Lock()
			running++
			assert.LessOrEqual(t, running, 3)
			mu.Unlock()
			time.Sleep(map[string]time.Duration{"slow": time.Hour, "spare": time.Minute}[node] + time.Second)
			mu.Lock()
			defer mu.Unlock()
			running--
			finished = append(finished, node)
			return nil
		})
		assert.Equal(t, []string{"a", "b", "c", "spare", "slow"}, finished)
	})
}

func TestLongestChainStartsFirstAndCancellingStopsTheRest(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var visited []string
	outcomes := parse("leaf", "root", "child:root").Walk(ctx, 1, func(node string) error {
		visited = slices.Concat(visited, []string{node})
		cancel()
		return nil
	})
	assert.Equal(t, []string{"root"}, visited)
	stopped := Outcome[string]{Err: context.Canceled, Skipped: true}
	assert.Equal(t, map[string]Outcome[string]{"leaf": stopped, "child": stopped}, outcomes)
}
