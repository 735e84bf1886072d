package project

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// inventory is the set of entities that a Project has deployed. A deleted entity takes
// its mark with it, so only the inventory tells it from one that is newly declared.
// It holds short digests, which keep status.deployedDigests of a large Project small.
type inventory = sets.Set[string]

func inventoryKey(e *entity.Entity) string {
	sum := sha256.Sum256([]byte(string(e.Kind) + " " + e.Name.String()))
	return hex.EncodeToString(sum[:6])
}

func inventoryOf(entities []*entity.Entity) inventory {
	deployed := inventory{}
	for _, e := range entities {
		deployed.Insert(inventoryKey(e))
	}
	return deployed
}

func (c *reconciler) inventory() inventory {
	return sets.New(strings.Fields(c.project.Status.DeployedDigests)...)
}

func (c *reconciler) setInventory(deployed inventory) {
	c.project.Status.DeployedDigests = strings.Join(sets.List(deployed), " ")
}

// lacksInventory reports whether this revision was deployed in full by an earlier release, which kept no inventory.
func (c *reconciler) lacksInventory() bool {
	status := c.project.Status
	return status.DeployedDigests == "" && status.LastAppliedRevision == c.workspace.revision &&
		controller.IsReady(c.project) && controller.ReadyReason(c.project) == v1alpha1.ReasonDeployed
}

// wasDeployed returns the test by which the engine tells that creating an entity repairs drift.
func (c *reconciler) wasDeployed() func(*entity.Entity) bool {
	all := c.lacksInventory()
	deployed := c.inventory()
	return func(e *entity.Entity) bool { return all || deployed.Has(inventoryKey(e)) }
}

// dropRemovals takes what the plan removes out of the inventory, and reports whether there was any. The status
// must then be saved before the plan is applied, so that after a restart our own deletes are not taken for drift.
func (c *reconciler) dropRemovals(p *engine.Plan) bool {
	deployed := c.inventory()
	count := len(deployed)
	for _, change := range p.Changes {
		if change.Action == plan.Delete || change.Action == plan.Replace {
			delete(deployed, inventoryKey(&change.Live.Entity))
		}
	}
	c.setInventory(deployed)
	return len(deployed) < count
}

// updateInventory records the declared entities, except those that have never been created.
func (c *reconciler) updateInventory(p *engine.Plan, results []plan.Result) {
	before := c.inventory()
	deployed := inventoryOf(p.Desired)
	leftovers := slices.Concat(p.Leftovers, p.Kept)
	for i, change := range p.Changes {
		key := inventoryKey(change.Subject())
		done := i < len(results) && results[i].Status == plan.Done
		if change.Creates() && !done && !before.Has(key) {
			delete(deployed, key)
		}
		if change.Desired == nil && !done {
			leftovers = append(leftovers, change.Live)
		}
	}
	c.setInventory(deployed)
	c.project.Status.Inventory = nameInventory(p.Desired, deployed, leftovers)
}

// nameInventory lists the entities for people, in an order that does not change between reconciles.
func nameInventory(desired []*entity.Entity, deployed inventory, leftovers []*entity.Live) *v1alpha1.Inventory {
	var named v1alpha1.Inventory
	for _, e := range desired {
		if deployed.Has(inventoryKey(e)) {
			named.Entities = append(named.Entities, e.String())
		}
	}
	for _, live := range leftovers {
		named.Leftovers = append(named.Leftovers, live.String())
	}
	for _, names := range []*[]string{&named.Entities, &named.Leftovers} {
		slices.Sort(*names)
		named.Omitted += int32(max(len(*names)-entitiesShown, 0))
		*names = first(*names, entitiesShown)
	}
	return &named
}
