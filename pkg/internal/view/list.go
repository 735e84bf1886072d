package view

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Inventory prints each project, and then what nobody manages.
func (p Printer) Inventory(i *Inventory) {
	p.linef(bold, "Namespace %s on %s", i.Namespace, i.Host)
	for _, project := range i.Projects {
		title := "Project " + project.Name
		if project.Name == "" {
			title = "In no project"
		}
		p.items(title, project.Entities)
	}
	if len(i.Unmanaged) > 0 {
		p.items("Not managed by wskctl", i.Unmanaged)
	}
}

// items prints a list, and names its manager in the title unless there are several.
// The cells are padded by hand, since the lines about drift would break a tabwriter's columns.
func (p Printer) items(title string, items []Item) {
	manager := items[0].Manager
	mixed := slices.ContainsFunc(items, func(item Item) bool { return item.Manager != manager })
	if manager != "" && !mixed {
		title += ", managed by " + manager
	}
	p.Heading("%s:", title)

	var widths [itemColumnCount]int
	for _, item := range items {
		for column, cell := range itemColumns(item) {
			widths[column] = max(widths[column], len(cell))
		}
	}
	for _, item := range items {
		cells := []string{fmt.Sprintf("%-8s", item.Kind.Noun())}
		for column, cell := range itemColumns(item) {
			if widths[column] > 0 {
				cells = append(cells, fmt.Sprintf("%-*s", widths[column], cell))
			}
		}
		if mixed {
			cells = append(cells, item.Manager)
		}
		if item.Disabled {
			cells = append(cells, "disabled")
		}
		p.Linef("  %s", strings.TrimSpace(strings.Join(append(cells, item.URL), "  ")))
		if item.Drift != "" {
			p.labelled(yellow, "      drift:", item.Drift)
		}
		if item.Pending {
			p.labelled(yellow, "      pending:", "a change is under way, or the next deploy finishes it")
		}
	}
}

const itemColumnCount = 4

// itemColumns returns the cells that line up from one item to the next.
func itemColumns(item Item) [itemColumnCount]string {
	updated := ""
	if !item.Updated.IsZero() {
		updated = item.Updated.Local().Format(time.DateTime)
	}
	return [...]string{item.Name.String(), item.Version, updated, shortCommit(item.Commit)}
}
