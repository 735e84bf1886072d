package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// Drawing is a project's entities and what they refer to, each after what it needs.
// Its labels need no escaping in DOT, as names have no quotes or backslashes.
type Drawing struct{ nodes []node }

type node struct {
	Entity
	// outside nodes are not declared.
	outside bool
	// needs are indexes of earlier nodes.
	needs []int
}

// NewDrawing takes entities that form no cycle.
func NewDrawing(entities []*entity.Entity) Drawing {
	declared := map[entity.Name]*entity.Entity{}
	for _, e := range entities {
		declared[e.Name] = e
	}
	var d Drawing
	places := map[entity.Name]int{}
	place := func(n node) {
		if _, placed := places[n.Name]; !placed {
			places[n.Name] = len(d.nodes)
			d.nodes = append(d.nodes, n)
		}
	}
	dependencies := plan.Dependencies(entities)
	for _, name := range dependencies.Order() {
		n := node{Entity: Entity{declared[name].Kind, name}}
		for _, needed := range dependencies.Needs(name) {
			n.needs = append(n.needs, places[needed])
		}
		for _, ref := range declared[name].References() {
			if declared[ref.Name] == nil {
				place(node{Entity: Entity{ref.Kind, ref.Name}, outside: true})
				n.needs = append(n.needs, places[ref.Name])
			}
		}
		slices.Sort(n.needs)
		n.needs = slices.Compact(n.needs)
		place(n)
	}
	return d
}

// Text lists the entities in an order that they can be deployed in.
func (d Drawing) Text(p Printer) {
	for _, n := range d.nodes {
		if n.outside {
			continue
		}
		p.linef(bold, "%s", n)
		for _, i := range n.needs {
			if d.nodes[i].outside {
				p.Linef("  needs %s (not declared)", d.nodes[i])
			} else {
				p.Linef("  needs %s", d.nodes[i])
			}
		}
	}
}

// DOT draws for Graphviz, with arrows in the order of deployment.
func (d Drawing) DOT(p Printer) {
	shapes := map[entity.Kind]string{entity.Package: "folder", entity.Function: "box", entity.Trigger: "ellipse", entity.Rule: "hexagon", entity.API: "house"}
	p.Linef("digraph wskctl {")
	p.Linef("  rankdir=LR;")
	for _, n := range d.nodes {
		style := ""
		if n.outside {
			style = ", style=dashed"
		}
		// Graphviz reads HTML entities in labels.
		p.Linef("  %q [label=%q, shape=%s%s];", n.Name, strings.ReplaceAll(n.String(), "&", "&amp;"), shapes[n.Kind], style)
	}
	d.edges(func(from, to int) { p.Linef("  %q -> %q;", d.nodes[from].Name, d.nodes[to].Name) })
	p.Linef("}")
}

// Mermaid draws a flowchart, with arrows in the order of deployment.
func (d Drawing) Mermaid(p Printer) {
	// Labels are Markdown with HTML entities.
	escape := strings.NewReplacer("&", "#amp;", "_", "#95;", "@", "#64;")
	p.Linef("flowchart LR")
	for i, n := range d.nodes {
		line := fmt.Sprintf(`  n%d["%s"]`, i, escape.Replace(n.String()))
		if n.outside {
			line += ":::outside"
		}
		p.Linef("%s", line)
	}
	d.edges(func(from, to int) { p.Linef("  n%d --> n%d", from, to) })
	p.Linef("  classDef outside stroke-dasharray: 4")
}

func (d Drawing) edges(draw func(from, to int)) {
	for to, n := range d.nodes {
		for _, from := range n.needs {
			draw(from, to)
		}
	}
}
