package view

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/inventory"
)

// inventoryVersion rises only with a change that would break a reader.
const inventoryVersion = 1

// Inventory is the document that list prints.
type Inventory struct {
	Version   int       `json:"version"`
	Host      string    `json:"host"`
	Namespace string    `json:"namespace"`
	Projects  []Project `json:"projects"`
	Unmanaged []Item    `json:"unmanaged"`
}

// Project lists the entities of one project. Resources in a cluster may have no project, and then Name is empty.
type Project struct {
	Name     string `json:"name"`
	Entities []Item `json:"entities"`
}

// Item is one entity on the server.
type Item struct {
	Entity
	Version  string    `json:"version"`
	Manager  string    `json:"manager,omitempty"`
	Updated  time.Time `json:"updated,omitzero"`
	Commit   string    `json:"commit,omitempty"`
	Drift    string    `json:"drift,omitempty"`
	Pending  bool      `json:"pending,omitempty"`
	Disabled bool      `json:"disabled,omitempty"`
	URL      string    `json:"url,omitempty"`
}

// NewInventory sorts a namespace's entities by project. The triggers that rules
// name must have been fetched, as they hold the rules' status.
func NewInventory(host, namespace string, entities map[entity.Name]*entity.Live, webURL func(entity.Name) string) *Inventory {
	list := &Inventory{Version: inventoryVersion, Host: host, Namespace: namespace, Projects: []Project{}, Unmanaged: []Item{}}
	owners := inventory.New(entities)
	projects := map[string][]Item{}
	for _, live := range owners.Entities() {
		item := newItem(live, owners)
		if live.IsWeb() {
			item.URL = webURL(live.Name)
		} else if live.Hosting != nil {
			item.URL = live.Hosting.URL
		}
		owner := owners.OwnerOf(live)
		item.Manager = owner.Manager
		if owner.Source == inventory.Unmanaged {
			list.Unmanaged = append(list.Unmanaged, item)
		} else {
			projects[owner.Project] = append(projects[owner.Project], item)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(projects)) {
		list.Projects = append(list.Projects, Project{name, projects[name]})
	}
	return list
}

func newItem(live *entity.Live, owners *inventory.Inventory) Item {
	item := Item{Entity: Entity{live.Kind, live.Name}, Version: live.Version, Updated: live.Updated.UTC()}
	item.Disabled = live.Kind == entity.Rule && !owners.LinkOf(live).Active
	if live.Mark != nil {
		item.Commit = live.Mark.Commit
	}
	item.Pending = live.Mark != nil && live.Mark.Pending && live.Mark.Format <= entity.MarkFormat
	switch owners.DriftOf(cmp.Or(live.BeforeAutoexec(), live)) {
	case inventory.MarkErased:
		item.Drift = "recreated, or its mark erased, outside wskctl"
	case inventory.VersionChanged:
		item.Drift = "changed outside wskctl, which wrote version " + live.Mark.Version
	case inventory.Rewritten:
		item.Drift = "written outside wskctl"
	case inventory.Unlinked:
		item.Drift = "no longer linked to its trigger"
	case inventory.NoDrift:
	}
	return item
}

// Keep drops all but one project.
func (i *Inventory) Keep(project string) {
	i.Projects = slices.DeleteFunc(i.Projects, func(p Project) bool { return p.Name != project })
	i.Unmanaged = []Item{}
}
