package view

import (
	"cmp"
	"errors"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// Diagnostics prints each diagnostic on a line, the errors last.
func (p Printer) Diagnostics(diags diag.List) {
	colors := map[diag.Severity]color{diag.Error: red, diag.Warning: yellow, diag.Note: cyan}
	for _, diagnostic := range diags.Sorted() {
		p.labelled(colors[diagnostic.Severity], diagnostic.Severity.String()+":", p.Wording.Line(diagnostic))
		for line := range strings.Lines(diagnostic.Detail) {
			p.Linef("  | %s", strings.TrimRight(line, "\r\n"))
		}
	}
}

// Error prints an error, each of several joined ones on its own line.
func (p Printer) Error(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok && strings.Contains(err.Error(), "\n") {
		for _, part := range joined.Unwrap() {
			p.Error(part)
		}
		return
	}
	if listed, ok := errors.AsType[*diag.ListError](err); ok {
		p.Diagnostics(listed.List)
		return
	}
	p.labelled(red, "error:", oneLine(p.Wording.Explain(err)))
}

// oneLine joins the lines of a text. Servers' errors often have several.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Valid counts the entities that passed validation.
func (p Printer) Valid(entities []*entity.Entity) {
	totals := map[entity.Kind]int{}
	for _, e := range entities {
		totals[e.Kind]++
	}
	p.linef(green, "Valid: %s.", CountKinds(totals))
}

// CountKinds describes totals in words, such as "1 package, 2 functions".
func CountKinds(totals map[entity.Kind]int) string {
	var parts []string
	for _, kind := range entity.Kinds() {
		if totals[kind] > 0 {
			parts = append(parts, count(totals[kind], kind.Noun()))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing")
}
