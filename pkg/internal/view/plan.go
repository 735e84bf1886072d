package view

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// Text output cuts values after so many characters, and diffs after so many lines. JSON has them in full.
const (
	maxValueLength = 200
	maxDiffLines   = 200
)

// actionStyle is how an action looks before and after it is carried out.
type actionStyle struct {
	symbol string
	color  color
	past   string
}

func styleOf(a plan.Action) actionStyle {
	return map[plan.Action]actionStyle{
		plan.Create:  {"+", green, "created"},
		plan.Update:  {"~", yellow, "updated"},
		plan.Adopt:   {"~", yellow, "adopted"},
		plan.Replace: {"-/+", red, "replaced"},
		plan.Delete:  {"-", red, "deleted"},
		plan.Orphan:  {"~", yellow, "orphaned"},
	}[a]
}

// Target names the project, the host and the namespace.
func (p Printer) Target(r *Report) {
	p.linef(bold, "Project %s on %s, namespace %s", r.Project, r.Host, r.Namespace)
	if r.Restores != nil {
		p.restores(r.Restores)
	}
}

// Plan prints the changes field by field, drift in its own section, and a line of totals.
func (p Printer) Plan(r *Report) {
	changes := withoutRepeatedDiffs(r.Changes)
	p.section("Drift to repair:", changes, func(c Change) bool { return c.Drift != "" })
	p.section("Changes:", changes, func(c Change) bool { return c.Drift == "" })
	if len(r.Leftovers) > 0 {
		p.Heading("No longer declared, and kept unless you pass --prune:")
		for _, leftover := range r.Leftovers {
			p.labelled(faint, "  ?", leftover.String())
		}
	}
	p.KeptSecrets(r)
	p.Builds("Builds that deploy would run:", r.Builds)
	p.archives(r.Archives)
	if s := r.Summary; len(r.Changes) == 0 {
		p.Heading("No changes: %d unchanged.", s.Unchanged)
	} else {
		p.Heading("Plan: %d to create, %d to update, %d to delete, %d unchanged.", s.Create, s.Update, s.Delete, s.Unchanged)
	}
}

// KeptSecrets prints the secrets that stay as the server has them, on a line for each entity.
func (p Printer) KeptSecrets(r *Report) {
	var rows [][]string
	for i, kept := range r.KeptSecrets {
		if i > 0 && kept.Entity == r.KeptSecrets[i-1].Entity {
			rows[len(rows)-1][1] += ", " + kept.Path
		} else {
			rows = append(rows, []string{kept.String(), kept.Path})
		}
	}
	p.Table("Secrets that stay as the server has them:", rows)
}

func (p Printer) section(title string, changes []Change, belongs func(Change) bool) {
	if !slices.ContainsFunc(changes, belongs) {
		return
	}
	p.Heading("%s", title)
	for _, change := range changes {
		if !belongs(change) {
			continue
		}
		style := styleOf(change.Action)
		p.labelled(style.color, "  "+style.symbol+" "+change.String(), remark(change))
		for _, field := range change.Fields {
			p.field(field)
		}
	}
}

func remark(change Change) string {
	remarks := []string{change.Drift, change.Reason}
	switch change.Action {
	case plan.Adopt, plan.Replace:
		remarks[1] = fmt.Sprintf("%s: %s", change.Action, change.Reason)
	case plan.Orphan:
		remarks[1] = "orphan: stays on the server, no longer managed"
	default:
	}
	remarks = slices.DeleteFunc(remarks, func(s string) bool { return s == "" })
	if len(remarks) == 0 {
		return ""
	}
	return "(" + strings.Join(remarks, "; ") + ")"
}

func (p Printer) field(field Field) {
	const indent = "      "
	old := shorten(field.Old)
	wanted := shorten(field.New)
	if field.Source != "" {
		wanted += ", from " + shorten(field.Source)
	}
	switch {
	case field.Op == plan.Added:
		p.labelled(green, indent+"+", field.Path+" = "+wanted)
	case field.Op == plan.Removed:
		p.labelled(red, indent+"-", field.Path+" = "+old)
	case wanted == "":
		p.labelled(yellow, indent+"~", field.Path)
	case old == "":
		p.labelled(yellow, indent+"~", field.Path+" = "+wanted)
	default:
		p.labelled(yellow, indent+"~", field.Path+" = "+old+" -> "+wanted)
	}
	p.hunks(field.Diff)
	p.files(field.ArchiveChange)
}

// hunks prints a diff below its field or its file.
func (p Printer) hunks(diff string) {
	const indent = "          "
	lines := slices.Collect(strings.Lines(diff))
	colors := map[byte]color{'+': green, '-': red, '@': cyan, '\\': faint}
	for _, line := range lines[:min(len(lines), maxDiffLines)] {
		p.linef(colors[line[0]], "%s%s", indent, shorten(strings.TrimSuffix(line, "\n")))
	}
	if hidden := len(lines) - maxDiffLines; hidden > 0 {
		p.linef(faint, "%s… %s; -o json has all", indent, count(hidden, "more line"))
	}
}

func shorten(text string) string { return shortenTo(text, maxValueLength) }

func shortenTo(text string, length int) string {
	if runes := []rune(text); len(runes) > length {
		return string(runes[:length]) + "…"
	}
	return text
}

// Outcome prints the totals of a run that was carried out.
func (p Printer) Outcome(r *Report) {
	totals := describeTotals(r.Summary)
	p.blank()
	if r.Succeeded() {
		p.linef(green, "Done: %s.%s", totals, r.checkTotals())
	} else {
		p.linef(red, "Not done: %s.%s", totals, r.checkTotals())
	}
}

func describeTotals(s plan.Summary) string {
	totals := fmt.Sprintf("%d created, %d updated, %d deleted, %d unchanged", s.Create, s.Update, s.Delete, s.Unchanged)
	if s.Failed+s.Skipped > 0 {
		totals += fmt.Sprintf(", %d failed, %d skipped", s.Failed, s.Skipped)
	}
	return totals
}

// URLs prints where the web functions, the APIs and their routes answer.
func (p Printer) URLs(r *Report) {
	var rows [][]string
	for _, name := range slices.Sorted(maps.Keys(r.URLs)) {
		rows = append(rows, []string{name, r.URLs[name]})
		for _, route := range r.routes[name] {
			rows = append(rows, []string{"  " + route.Method, strings.TrimSuffix(r.URLs[name], "/") + route.Path})
		}
	}
	p.Table("URLs:", rows)
}
