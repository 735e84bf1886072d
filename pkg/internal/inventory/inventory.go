// Package inventory says who owns each entity in a namespace. The plan, list
// and export commands all ask it, so that they give the same answer.
package inventory

import (
	"cmp"
	"maps"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// Inventory is the entities of one namespace, as they were found on the server.
type Inventory struct {
	entities     map[entity.Name]*entity.Live
	sorted       []*entity.Live
	predecessors []entity.Predecessor
	// children has the functions and rules whose marks name a parent, by that name.
	children map[entity.Name][]*entity.Live
}

// New indexes the entities, and ignores those of other namespaces. It knows
// the annotations of wskdeploy and aio, and those of any further predecessors that it is given.
func New(entities map[entity.Name]*entity.Live, predecessors ...entity.Predecessor) *Inventory {
	inventory := &Inventory{
		entities:     entities,
		predecessors: slices.Concat(predecessors, entity.WskdeployAnnotations(), []entity.Predecessor{entity.AioAnnotation("")}),
		children:     map[entity.Name][]*entity.Live{},
	}
	byEntity := func(a, b *entity.Live) int { return Compare(&a.Entity, &b.Entity) }
	for _, live := range slices.SortedFunc(maps.Values(entities), byEntity) {
		if live.Name.IsForeign() {
			continue
		}
		inventory.sorted = append(inventory.sorted, live)
		if live.Mark != nil && !live.Mark.Parent.Name.IsZero() {
			parent := live.Mark.Parent.Name
			inventory.children[parent] = append(inventory.children[parent], live)
		}
	}
	return inventory
}

// Entities returns the namespace's entities, by kind and then by name.
func (i *Inventory) Entities() []*entity.Live { return i.sorted }

// Children returns the entities whose marks say that their owner also owned the
// package or trigger of that name, which need not exist any more.
func (i *Inventory) Children(name entity.Name) []*entity.Live { return i.children[name] }

// Compare orders entities by kind and then by name.
func Compare(a, b *entity.Entity) int {
	if a.Kind != b.Kind {
		return cmp.Compare(slices.Index(entity.Kinds(), a.Kind), slices.Index(entity.Kinds(), b.Kind))
	}
	return a.Name.Compare(b.Name)
}
