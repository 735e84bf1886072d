// Package plan turns desired and live state into a list of changes and the
// order to make them in. It is pure: when it needs to know more, it says what
// to read and is asked again.
package plan

import (
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/graph"
)

// Plan is what it takes to make the server match a Request.
type Plan struct {
	Changes []*Change
	// Unchanged counts the desired entities that need nothing.
	Unchanged int
	// Leftovers lists what the owner has and no longer declares. Pruning would remove them.
	Leftovers []*entity.Live
	// Unsupported lists the desired entities that are left out because they need a
	// service that the server lacks. MissingNeeds has, for those that are left out only
	// because another one is, the reference to that other one.
	Unsupported  []entity.Name
	MissingNeeds map[entity.Name]entity.Reference
	// Kept lists the packages that would be deleted if they were empty.
	Kept []*entity.Live
	// KeptSecrets lists the secrets that were not at hand, and stay as the server has them.
	KeptSecrets []KeptSecret
	// Diagnostics has everything that is known to be wrong. With any error among
	// them, the plan must not be carried out.
	Diagnostics diag.List
	// Steps orders the work. It also has steps that do nothing but pass on an order.
	Steps *graph.Graph[Step]
	// Expectations says what a listing should show of each desired entity after the plan is applied.
	Expectations []Expectation
}

// HasDrift reports whether the plan undoes someone else's change.
func (p *Plan) HasDrift() bool {
	return slices.ContainsFunc(p.Changes, func(c *Change) bool { return c.Drift != "" })
}

// Deletes reports whether the plan deletes anything.
func (p *Plan) Deletes() bool {
	return slices.ContainsFunc(p.Changes, func(c *Change) bool { return c.Action == Delete || c.Action == Replace })
}

// Action is what a change does. Its values appear in JSON output.
type Action string

// These are the actions.
const (
	Create Action = "create"
	Update Action = "update"
	// Adopt updates an entity that was not ours.
	Adopt Action = "adopt"
	// Replace deletes an entity and creates another of the same name.
	Replace Action = "replace"
	Delete  Action = "delete"
	// Orphan takes our mark off an entity and leaves it on the server.
	Orphan Action = "orphan"
)

// Change is what happens to one entity. Its own fields are for a user to read,
// and its Operation is for the package apply.
type Change struct {
	Action Action
	// Desired is nil for Delete and Orphan, and Live is nil for Create.
	Desired *entity.Entity
	Live    *entity.Live

	// Reason explains a change that Fields do not.
	Reason string
	// Drift says what was changed outside wskctl, if anything was.
	Drift  string
	Fields []Field

	Operation
}

// Subject returns the entity as it is declared or, failing that, as it was found.
func (c *Change) Subject() *entity.Entity {
	if c.Desired != nil {
		return c.Desired
	}
	return &c.Live.Entity
}

// Creates reports whether the change writes a name that must be free.
func (c *Change) Creates() bool { return c.Action == Create || c.Action == Replace }

// Field is one difference, ready to be shown: it holds no secret.
type Field struct {
	Path string
	Op   Op
	// Old is empty where the server does not tell it.
	Old, New string
	// Source says where a new secret came from. It is empty for any other field.
	Source string
	// OverwritesSecret says that the old value is a secret.
	OverwritesSecret bool
	// OldText and NewText are source code to compare line by line.
	OldText, NewText string
	// Archive says how the files of an archive differ. It is nil unless they have been compared.
	Archive *ArchiveDiff
}

// Op is what happens to a field.
type Op string

// These are the things that can happen to a field.
const (
	Added    Op = "add"
	Modified Op = "change"
	Removed  Op = "remove"
)
