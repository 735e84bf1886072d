package view

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

func TestInventoryTellsWhatTheMarksReveal(t *testing.T) {
	entities := map[entity.Name]*entity.Live{}
	add := func(base string, mark entity.Mark) *entity.Live {
		live := &entity.Live{Entity: entity.Entity{Kind: entity.Trigger, Name: entity.Name{Base: base}, Version: "1"}, Mark: &mark}
		entities[live.Name] = live
		return live
	}
	laptop := entity.Owner{Project: "shop", Manager: "cli"}
	cluster := entity.Owner{Project: "shop", Manager: "k8s:c"}
	add("a", entity.Mark{Owner: laptop, Version: "0", Pending: true, Commit: strings.Repeat("01234567", 5)})
	add("b", entity.Mark{Owner: cluster, Format: entity.MarkFormat + 1})
	add("c", entity.Mark{Owner: entity.Owner{Manager: "k8s:d"}, Version: "1"}).Updated = time.Date(2030, 1, 2, 3, 4, 5, 0, time.Local)

	assert.Contains(t, entity.Encode(NewInventory("host", "guest", entities, nil)), `"commit":"`+strings.Repeat("01234567", 5))
	var out strings.Builder
	Printer{Out: &out}.Inventory(NewInventory("host", "guest", entities, nil))
	assert.Equal(t, `Namespace guest on host

In no project, managed by k8s:d:
  trigger   c  1  2030-01-02 03:04:05
      drift: written outside wskctl

Project shop:
  trigger   a  1  0123456  cli
      pending: a change is under way, or the next deploy finishes it
  trigger   b  1           k8s:c
`, out.String())
}
