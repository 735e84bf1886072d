package view

import (
	"fmt"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// Redeploy prints a later deploy of a watch in a few lines: one for each change,
// with the URL if it is not among those known, and the time that it all took.
func (p Printer) Redeploy(r *Report, known map[string]string, start, end time.Time) {
	for _, change := range r.Changes {
		text := change.String()
		if change.Drift != "" {
			text += " (" + change.Drift + ")"
		}
		if name := change.Name.String(); r.URLs[name] != "" && known[name] == "" {
			text += "  " + r.URLs[name]
		}
		switch style := styleOf(change.Action); change.Result {
		case plan.Done:
			p.labelled(style.color, fmt.Sprintf("  %-8s", style.past), text)
		case plan.Kept, plan.Skipped:
			p.labelled(yellow, fmt.Sprintf("  %-8s", change.Result), text)
		default: // A failure was printed when it happened.
		}
	}
	var leftovers string
	if n := len(r.Leftovers); n == 1 {
		leftovers = " No longer declared, and kept: 1 entity."
	} else if n > 1 {
		leftovers = fmt.Sprintf(" No longer declared, and kept: %d entities.", n)
	}
	switch at := end.Format(time.TimeOnly); {
	case !r.Succeeded():
	case len(r.Changes) == 0:
		p.linef(green, "%s No changes.%s%s", at, r.checkTotals(), leftovers)
	default:
		p.linef(green, "%s Deployed in %s.%s%s", at, end.Sub(start).Round(time.Millisecond), r.checkTotals(), leftovers)
	}
}

// ChecksFailed says that a watch has deployed functions that do not pass their checks.
func (p Printer) ChecksFailed(at time.Time, failures int) {
	p.linef(red, "%s %s failed. Waiting for a save.", at.Format(time.TimeOnly), count(failures, "check"))
}

// VerifyFailed is ChecksFailed for an environment's verify command.
func (p Printer) VerifyFailed(at time.Time) {
	p.linef(red, "%s Verify failed. Waiting for a save.", at.Format(time.TimeOnly))
}

// NotDeployed says that a watch's deploy failed, and when the next attempt comes.
func (p Printer) NotDeployed(at time.Time, retryIn time.Duration) {
	next := "Waiting for a save."
	if retryIn > 0 {
		next = fmt.Sprintf("Trying again in %s.", retryIn)
	}
	p.linef(red, "%s Not deployed. %s", at.Format(time.TimeOnly), next)
}
