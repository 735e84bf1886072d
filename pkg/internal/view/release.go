package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// Rollback is a failed run's attempt to restore what was live before it.
type Rollback struct {
	// Result is "done" if everything is as it was before the run, and otherwise "failed".
	Result plan.Status `json:"result"`
	Error  string      `json:"error,omitempty"`
	// Changes are those that were to undo the run's.
	Changes []Change `json:"changes"`
	// Unrestored lists the entities that may not be as they were. All others are.
	Unrestored []Unrestored `json:"unrestored,omitempty"`
	// Command finishes a rollback that failed. If NeedsSources is set, it must be run on the sources that were deployed before.
	Command      string `json:"command,omitempty"`
	NeedsSources bool   `json:"needsSources,omitempty"`

	results []plan.Result
}

// Unrestored says what the server has of an entity that a rollback did not bring back.
type Unrestored struct {
	// Entity names it, as in "function shop/cart".
	Entity string `json:"entity"`
	State  string `json:"state"`
	// Meaning puts the state into words.
	Meaning string `json:"-"`
}

// ClearPlan makes room for a newer plan. The diagnostics stay.
func (r *Report) ClearPlan() {
	cleared := NewReport(r.wording)
	cleared.Project = r.Project
	cleared.Host = r.Host
	cleared.Namespace = r.Namespace
	cleared.Restores = r.Restores
	cleared.Diagnostics = r.Diagnostics
	*r = *cleared
}

// SetRollback records the changes that were to undo the run's, and why that failed, if it did.
func (r *Report) SetRollback(results []plan.Result, err error) {
	r.Rollback = &Rollback{Result: plan.Done, Changes: []Change{}, results: results}
	if err != nil {
		r.Rollback.Result = plan.Failed
		r.Rollback.Error = r.wording.Explain(err)
	}
	for _, result := range results {
		subject := result.Change.Subject()
		change := Change{
			Entity: Entity{subject.Kind, subject.Name}, Action: result.Change.Action, Result: result.Status, Warnings: result.Warnings,
		}
		if result.Err != nil {
			change.Error = r.wording.Explain(result.Err)
		}
		r.Rollback.Changes = append(r.Rollback.Changes, change)
	}
	// Those are the URLs of what the run wanted to deploy.
	clear(r.URLs)
}

// restores says which release a rollback's plan goes back to.
func (p Printer) restores(r *Release) {
	facts := []string{string(r.Result), r.Time.Local().Format(time.DateTime)}
	if r.Author != "" {
		facts = append(facts, "by "+r.Author)
	}
	if r.Commit != "" {
		facts = append(facts, "commit "+r.commit(shortCommit(r.Commit)))
	}
	p.Linef("%s", strings.TrimSuffix(fmt.Sprintf("Going back to release %d (%s): %s", r.Number, strings.Join(facts, ", "), r.Message), ": "))
}

// Rollback prints how the run was undone. If that failed, errs gets what is live now, and what to run.
func (p Printer) Rollback(r *Rollback, errs Printer) {
	progress := &Progress{out: p, errs: errs, started: true}
	for _, result := range r.results {
		progress.Result(result)
	}
	if r.Result == plan.Done {
		p.blank()
		p.linef(yellow, "Rolled back: everything is as it was before this run.")
		return
	}
	errs.blank()
	errs.labelled(red, "error:", "the rollback failed too: "+oneLine(r.Error))
	var rows [][]string
	for _, unrestored := range r.Unrestored {
		rows = append(rows, []string{unrestored.Entity, unrestored.Meaning})
	}
	errs.Table("Everything is as it was before this run, except:", rows)
	if len(rows) == 0 {
		errs.Heading("The server nevertheless shows everything as it was before this run.")
	}
	if r.NeedsSources {
		errs.Heading("To finish going back, check out the sources that were deployed before, and run:")
	} else {
		errs.Heading("To finish going back, run:")
	}
	errs.Linef("  %s", r.Command)
}

// Recorded prints the number and the result of the release that a run has become.
func (p Printer) Recorded(r *Release) {
	switch {
	case r.Result != release.Deployed:
		p.Linef("Recorded as release %d (%s).", r.Number, r.Result)
	case r.Restores != 0:
		p.Linef("Recorded as release %d, which restores release %d.", r.Number, r.Restores)
	default:
		p.Linef("Recorded as release %d.", r.Number)
	}
}
