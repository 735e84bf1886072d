package project

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

func TestInventoryCountsWhatItCannotName(t *testing.T) {
	var desired []*entity.Entity
	var leftovers []*entity.Live
	for i := 510; i > 0; i-- {
		desired = append(desired, &entity.Entity{Kind: entity.Function, Name: entity.Name{Base: fmt.Sprintf("f%03d", i)}})
		leftovers = append(leftovers, &entity.Live{Entity: entity.Entity{Kind: entity.Trigger, Name: entity.Name{Base: fmt.Sprint("t", i)}}})
	}
	// The last one has never been created.
	named := nameInventory(desired, inventoryOf(desired[:509]), leftovers)
	assert.Len(t, named.Entities, 500)
	assert.Equal(t, "function f002", named.Entities[0])
	assert.Len(t, named.Leftovers, 500)
	assert.EqualValues(t, 9+10, named.Omitted)
}
