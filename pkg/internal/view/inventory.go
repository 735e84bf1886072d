package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// inventoryVersion rises only with a change that would break a reader.
const inventoryVersion = 1

// Inventory is the document that list prints. docs/commands.md describes it.
type Inventory struct {
	Version   int       `json:"version"`
	Host      string    `json:"host"`
	Namespace string    `json:"namespace"`
	Projects  []Holding `json:"projects"`
	Unmanaged []Item    `json:"unmanaged"`
}

// Holding is what one project has. Resources in a cluster may have no project, and then Name is empty.
type Holding struct {
	Name     string `json:"name"`
	Entities []Item `json:"entities"`
}

// Item is one entity on the server.
type Item struct {
	Entity
	Version  string    `json:"version"`
	Manager  string    `json:"manager,omitempty"`
	Updated  time.Time `json:"updated,omitzero"`
	Drift    string    `json:"drift,omitempty"`
	Pending  bool      `json:"pending,omitempty"`
	Disabled bool      `json:"disabled,omitempty"`
	URL      string    `json:"url,omitempty"`
}

// NewInventory sorts a namespace's entities by project. The triggers that rules
// name must have been fetched, as they hold the rules' status.
func NewInventory(host, namespace string, entities map[entity.Name]*entity.Live, webURL func(entity.Name) string) *Inventory {
	inventory := &Inventory{Version: inventoryVersion, Host: host, Namespace: namespace, Projects: []Holding{}, Unmanaged: []Item{}}
	ordered := slices.SortedFunc(maps.Values(entities), func(a, b *entity.Live) int {
		return cmp.Or(slices.Index(entity.Kinds(), a.Kind)-slices.Index(entity.Kinds(), b.Kind), a.Name.Compare(b.Name))
	})
	witnessed := lostOwners(ordered, entities)
	projects := map[string][]Item{}
	for _, live := range ordered {
		if live.Name.IsForeign() {
			continue
		}
		item := newItem(live, entities)
		if live.IsWeb() {
			item.URL = webURL(live.Name)
		} else if live.Hosting != nil {
			item.URL = live.Hosting.URL
		}
		owner, managed := witnessed[live.Name]
		if live.Mark != nil {
			owner, managed = live.Mark.Owner, true
		} else if managed {
			item.Drift = "recreated, or its mark erased, outside wskctl"
		}
		if item.Manager = owner.Manager; managed {
			projects[owner.Project] = append(projects[owner.Project], item)
		} else {
			inventory.Unmanaged = append(inventory.Unmanaged, item)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(projects)) {
		inventory.Projects = append(inventory.Projects, Holding{name, projects[name]})
	}
	return inventory
}

// lostOwners finds the packages and triggers that the marks of their functions and rules vouch for.
func lostOwners(witnesses []*entity.Live, entities map[entity.Name]*entity.Live) map[entity.Name]entity.Owner {
	parentKinds := map[entity.Kind]entity.Kind{entity.Function: entity.Package, entity.Rule: entity.Trigger}
	owners := map[entity.Name]entity.Owner{}
	for _, witness := range witnesses {
		if witness.Mark == nil {
			continue
		}
		if parent := entities[witness.Mark.Parent.Name]; parent != nil && parent.Kind == parentKinds[witness.Kind] && !parent.IsBinding() {
			owners[parent.Name] = witness.Mark.Owner
		}
	}
	return owners
}

func newItem(live *entity.Live, entities map[entity.Name]*entity.Live) Item {
	item := Item{Entity: Entity{live.Kind, live.Name}, Version: live.Version, Updated: live.Updated.UTC()}
	linked := true
	if live.Kind == entity.Rule {
		var link entity.Link
		if trigger := entities[live.Trigger]; trigger != nil {
			link = trigger.Links[live.Name]
		}
		linked, item.Disabled = link.Function == live.Function, !link.Active
	}
	switch mark := live.Mark; {
	case mark == nil, mark.Format > entity.MarkFormat: // nothing to compare with
	case mark.Pending:
		item.Pending = true
	case mark.Version != live.Version:
		item.Drift = fmt.Sprintf("changed outside wskctl, which wrote version %s", mark.Version)
	case !live.AsMarked():
		item.Drift = "written outside wskctl"
	case !linked:
		item.Drift = "no longer linked to its trigger"
	}
	return item
}

// Keep drops all but one project.
func (i *Inventory) Keep(project string) {
	i.Projects = slices.DeleteFunc(i.Projects, func(h Holding) bool { return h.Name != project })
	i.Unmanaged = []Item{}
}
