package view

import (
	"github.com/wskctl/wskctl/pkg/internal/codediff"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// reportVersion rises only with a change that would break a reader.
const reportVersion = 1

// planned is the result of a change that was not carried out.
const planned plan.Status = "planned"

// Report is the document that -o json prints. The text output is printed
// from it too, so the two agree.
type Report struct {
	Version     int               `json:"version"`
	Project     string            `json:"project,omitempty"`
	Host        string            `json:"host,omitempty"`
	Namespace   string            `json:"namespace,omitempty"`
	Changes     []Change          `json:"changes"`
	Checks      []Check           `json:"checks,omitempty"`
	Leftovers   []Entity          `json:"leftovers"`
	KeptSecrets []KeptSecret      `json:"keptSecrets,omitempty"`
	Builds      []Build           `json:"builds,omitempty"`
	Archives    []Archive         `json:"archives,omitempty"`
	Summary     plan.Summary      `json:"summary"`
	URLs        map[string]string `json:"urls"`
	Diagnostics []Diagnostic      `json:"problems"`

	// Verify is the result of the environment's verify command, if that ran.
	Verify plan.CheckStatus `json:"verify,omitempty"`
	// Release is the release that the run has become, and Restores the one that a rollback goes back to.
	Release  *Release `json:"release,omitempty"`
	Restores *Release `json:"restores,omitempty"`
	// Rollback is set if the run failed and tried to undo its changes.
	Rollback *Rollback `json:"rollback,omitempty"`

	wording diag.Wording
	plan    *plan.Plan
	// routes has the routes of each API that is among the URLs.
	routes map[string][]entity.Route
}

// Entity names an entity.
type Entity struct {
	Kind entity.Kind `json:"kind"`
	Name entity.Name `json:"name"`
}

func (e Entity) String() string { return e.Kind.Noun() + " " + e.Name.String() }

// Change is one change and what became of it.
type Change struct {
	Entity
	Action   plan.Action `json:"action"`
	Result   plan.Status `json:"result"`
	Error    string      `json:"error,omitempty"`
	Reason   string      `json:"reason,omitempty"`
	Drift    string      `json:"drift,omitempty"`
	Fields   []Field     `json:"fields,omitempty"`
	Warnings []string    `json:"warnings,omitempty"`
}

// Field is one difference.
type Field struct {
	Path string  `json:"path"`
	Op   plan.Op `json:"op"`
	Old  string  `json:"old,omitempty"`
	New  string  `json:"new,omitempty"`
	// Source says where a new secret came from.
	Source string `json:"source,omitempty"`
	Diff   string `json:"diff,omitempty"`
	ArchiveChange
}

// KeptSecret is a secret that stays as the server has it.
type KeptSecret struct {
	Entity
	Path string `json:"path"`
}

// Diagnostic is an error, a warning or a note.
type Diagnostic struct {
	Severity string    `json:"severity"`
	Code     diag.Code `json:"code"`
	File     string    `json:"file,omitempty"`
	Line     int       `json:"line,omitempty"`
	Column   int       `json:"column,omitempty"`
	Message  string    `json:"message"`
	Detail   string    `json:"detail,omitempty"`
}

// NewReport returns an empty report.
func NewReport(wording diag.Wording) *Report {
	return &Report{
		wording: wording, Version: reportVersion, Changes: []Change{}, Leftovers: []Entity{},
		URLs: map[string]string{}, Diagnostics: []Diagnostic{}, routes: map[string][]entity.Route{},
	}
}

// AddDiagnostics records diagnostics, with their remedies in the report's wording.
func (r *Report) AddDiagnostics(diags diag.List) {
	for _, d := range diags.Sorted() {
		r.Diagnostics = append(r.Diagnostics, Diagnostic{
			Severity: d.Severity.String(), Code: d.Code, File: d.Position.File, Line: d.Position.Line, Column: d.Position.Column,
			Message: r.wording.Message(d), Detail: d.Detail,
		})
	}
}

// SetPlan records the changes as planned.
func (r *Report) SetPlan(p *plan.Plan, urls []plan.URL) {
	for _, change := range p.Changes {
		subject := change.Subject()
		r.Changes = append(r.Changes, Change{
			Entity: Entity{subject.Kind, subject.Name}, Action: change.Action, Result: planned,
			Reason: change.Reason, Drift: change.Drift, Fields: newFields(change.Fields),
		})
	}
	for _, live := range p.Leftovers {
		r.Leftovers = append(r.Leftovers, Entity{live.Kind, live.Name})
	}
	for _, kept := range p.KeptSecrets {
		r.KeptSecrets = append(r.KeptSecrets, KeptSecret{Entity{kept.Entity.Kind, kept.Entity.Name}, kept.Field})
	}
	r.AddURLs(urls)
	r.plan = p
	r.Summary = plan.Summarize(p, nil)
}

// AddURLs records where entities answer.
func (r *Report) AddURLs(urls []plan.URL) {
	for _, url := range urls {
		r.URLs[url.Name.String()] = url.URL
		r.routes[url.Name.String()] = url.Routes
	}
}

// SetResults records what became of the plan's changes, given in the same order.
func (r *Report) SetResults(results []plan.Result) {
	for i, result := range results {
		change := &r.Changes[i]
		change.Result = result.Status
		change.Warnings = result.Warnings
		if result.Err != nil {
			change.Error = r.wording.Explain(result.Err)
			delete(r.URLs, change.Name.String())
		}
	}
	r.Summary = plan.Summarize(r.plan, results)
}

func newFields(fields []plan.Field) []Field {
	var shown []Field
	for _, field := range fields {
		shown = append(shown, Field{
			Path: field.Path, Op: field.Op, Old: field.Old, New: field.New, Source: field.Source,
			Diff: codediff.Lines(field.OldText, field.NewText), ArchiveChange: newArchiveChange(field.Archive),
		})
	}
	return shown
}
