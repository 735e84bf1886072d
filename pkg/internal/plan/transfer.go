package plan

import "github.com/wskctl/wskctl/pkg/internal/entity"

// Transfers lists the entities that change owners and stay on the server. Only
// the operator makes them, because it alone sees what both owners declare.
type Transfers struct {
	// Take has the entities that the request may adopt, each with the owner that lets go of it.
	Take map[entity.Name]entity.Owner
	// Leave has the entities that the request must not remove. They count as leftovers.
	Leave map[entity.Name]bool
}

func (t Transfers) takes(live *entity.Live) bool {
	from, listed := t.Take[live.Name]
	return listed && from == live.Mark.Owner
}
