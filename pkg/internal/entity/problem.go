package entity

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Position is a place in the user's files. Either part may be absent.
type Position struct {
	File string
	Line int
}

// String is "file:line".
func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// Origin is where a resource and its fields were declared.
type Origin struct {
	Position
	// Lines holds the line of each field, by a path such as
	// "spec.limits.memory", "spec.sequence[1]" or "spec.parameters.currency".
	Lines map[string]int
	// Patched holds the position of each field that another file has set.
	Patched map[string]Position
}

// At is the position of a field, else of the nearest field that holds it, else
// of the resource.
func (o Origin) At(field string) Position {
	for field != "" {
		if at, ok := o.Patched[field]; ok {
			return at
		}
		if line, ok := o.Lines[field]; ok {
			return Position{o.File, line}
		}
		field = field[:max(strings.LastIndexAny(field, ".["), 0)]
	}
	return o.Position
}

// Severity says whether a problem stops a run.
type Severity int

// Only an Error stops a run.
const (
	Error Severity = iota
	Warning
	Note
)

// String is the word that introduces a problem.
func (s Severity) String() string { return [...]string{"error", "warning", "note"}[s] }

// Cause says what must change for an error to go away.
type Cause int

const (
	// Invalid needs another declaration.
	Invalid Cause = iota
	// Missing needs something that is referred to.
	Missing
	// Conflict needs another owner to let go.
	Conflict
)

// Problem is something to tell the user about their input. Its message gives
// the cause, then a semicolon and the remedy, and never holds a secret.
type Problem struct {
	Severity Severity
	Cause    Cause
	Position Position
	Message  string
	// Detail is lines of another program's output.
	Detail string
}

// String is "file:line: message".
func (p Problem) String() string {
	if p.Position.File == "" {
		return p.Message
	}
	return p.Position.String() + ": " + p.Message
}

// Problems gathers problems, so that all of them are reported together.
type Problems []Problem

// Errorf adds an error.
func (p *Problems) Errorf(at Position, format string, args ...any) {
	*p = append(*p, Problem{Severity: Error, Position: at, Message: fmt.Sprintf(format, args...)})
}

// Warnf adds a warning.
func (p *Problems) Warnf(at Position, format string, args ...any) {
	*p = append(*p, Problem{Severity: Warning, Position: at, Message: fmt.Sprintf(format, args...)})
}

// Notef adds a note.
func (p *Problems) Notef(at Position, format string, args ...any) {
	*p = append(*p, Problem{Severity: Note, Position: at, Message: fmt.Sprintf(format, args...)})
}

// Errors returns the problems that stop a run.
func (p Problems) Errors() Problems {
	return slices.DeleteFunc(slices.Clone(p), func(problem Problem) bool { return problem.Severity != Error })
}

// Sorted returns the problems without repeats: notes, warnings, then errors,
// each by position.
func (p Problems) Sorted() Problems {
	return slices.Compact(slices.SortedFunc(slices.Values(p), func(a, b Problem) int {
		return cmp.Or(
			cmp.Compare(b.Severity, a.Severity),
			cmp.Compare(a.Position.File, b.Position.File),
			cmp.Compare(a.Position.Line, b.Position.Line),
			cmp.Compare(a.Message, b.Message),
		)
	}))
}
