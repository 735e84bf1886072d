package plugin

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/wskctl/wskctl/pkg/internal/view"
)

// draw prints a tree for each Connection, and then the root causes.
func (e *environment) draw(nodes []*node) {
	d := drawing{drawn: map[*node]bool{}}
	below := roots(nodes)
	for _, n := range nodes {
		if n.ref.kind == kindConnection {
			d.addRow(e.label(n.ref), n.state, n.message)
			d.addBranches(below[n], "")
		}
	}
	printColumns(e.out, d.rows)

	heading := true
	for _, n := range nodes {
		if !n.isRootCause() {
			continue
		}
		if heading {
			e.out.Linef("")
			e.out.Linef("Root causes:")
			heading = false
		}
		e.out.Linef("  %s", strings.TrimSuffix(fmt.Sprintf("%s is %s: %s", e.label(n.ref), n.state, n.message), ": "))
	}
}

type drawing struct {
	rows  [][]string
	drawn map[*node]bool
}

func (d *drawing) addRow(name string, s state, message string) {
	d.rows = append(d.rows, []string{name, string(s), message})
}

// addBranches shows a node's message and its dependencies only the first time that
// it appears, which also ends a cycle.
func (d *drawing) addBranches(nodes []*node, indent string) {
	for i, n := range nodes {
		branch := "├── "
		childIndent := "│   "
		if i == len(nodes)-1 {
			branch = "└── "
			childIndent = "    "
		}
		name := n.ref.String()
		if n.state == stateExternal {
			name = n.ref.kind.singular() + " " + n.ref.name // kubectl does not know it, so it is not written KIND/NAME.
		}
		if d.drawn[n] && (n.message != "" || len(n.needs) > 0) {
			d.addRow(indent+branch+name, n.state, "(see above)")
			continue
		}
		d.drawn[n] = true
		d.addRow(indent+branch+name, n.state, n.message)
		d.addBranches(n.needs, indent+childIndent)
	}
}

// printColumns aligns rows of equal length itself, because a tabwriter would act on the tabs and newlines in messages.
func printColumns(out view.Printer, rows [][]string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			fmt.Fprintf(&line, "%-*s  ", widths[i], cell)
		}
		out.Linef("%s", strings.TrimRight(line.String(), " "))
	}
}
