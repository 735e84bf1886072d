package view

import (
	"fmt"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// maxResultLength is where text output cuts a result or a line of a log. JSON has them in full.
const maxResultLength = 1000

// Check is one check and what became of it.
type Check struct {
	Function entity.Name `json:"function"`
	// Number is the check's place among those of its function, from 1.
	Number     int              `json:"number"`
	Name       string           `json:"name,omitempty"`
	File       string           `json:"file,omitempty"`
	Line       int              `json:"line,omitempty"`
	Result     plan.CheckStatus `json:"result"`
	Error      string           `json:"error,omitempty"`
	Expected   entity.JSON      `json:"expected,omitempty"`
	Got        entity.JSON      `json:"got,omitempty"`
	Log        []string         `json:"log,omitempty"`
	Activation string           `json:"activation,omitempty"`
}

// SetChecks records what became of the checks.
func (r *Report) SetChecks(results []plan.CheckResult) {
	for _, result := range results {
		at := result.Position()
		check := Check{
			Function: result.Function.Name, Number: result.Check.Index + 1, Name: result.Check.Name, File: at.File, Line: at.Line,
			Result: result.Status, Expected: result.Expected, Got: result.Got, Log: result.Log, Activation: result.Activation,
		}
		if result.Err != nil {
			check.Error = r.wording.Explain(result.Err)
		}
		r.Checks = append(r.Checks, check)
	}
}

// Succeeded reports whether every change was made and every check passed.
func (r *Report) Succeeded() bool {
	return r.Summary.Failed+r.Summary.Skipped == 0 && r.countChecks(plan.CheckPassed) == len(r.Checks) && r.Verify != plan.CheckFailed
}

func (r *Report) countChecks(status plan.CheckStatus) (n int) {
	for _, check := range r.Checks {
		if check.Result == status {
			n++
		}
	}
	return n
}

// checkTotals returns a sentence that counts the checks, after a space. It is empty if there were none.
func (r *Report) checkTotals() string {
	if len(r.Checks) == 0 {
		return ""
	}
	totals := []string{fmt.Sprintf("%d passed", r.countChecks(plan.CheckPassed))}
	for _, status := range []plan.CheckStatus{plan.CheckFailed, plan.CheckSkipped} {
		if n := r.countChecks(status); n > 0 {
			totals = append(totals, fmt.Sprintf("%d %s", n, status))
		}
	}
	return " Checks: " + strings.Join(totals, ", ") + "."
}

// Checks prints a line for each check, and for a failure what was expected, the result and the log.
func (p *Progress) Checks(results []plan.CheckResult) {
	p.start()
	p.eraseCounter()
	for _, result := range results {
		switch result.Status {
		case plan.CheckPassed:
			p.out.labelled(green, "  passed  ", result.String())
		case plan.CheckSkipped:
			p.out.labelled(yellow, "  skipped ", fmt.Sprintf("%s: %s", result, oneLine(p.errs.Wording.Explain(result.Err))))
		case plan.CheckFailed:
			p.errs.failedCheck(result)
		}
	}
	p.drawCounter()
}

func (p Printer) failedCheck(result plan.CheckResult) {
	text := fmt.Sprintf("%s failed: %s", result, oneLine(p.Wording.Explain(result.Err)))
	if at := result.Position(); at.File != "" {
		text = at.String() + ": " + text
	}
	p.labelled(red, "error:", text)
	p.labelled(green, "  expected:", shortenTo(string(result.Expected), maxResultLength))
	if result.Got != "" {
		p.labelled(red, "  got:     ", shortenTo(string(result.Got), maxResultLength))
	}
	for _, line := range result.Log {
		p.labelled(faint, "  log:     ", shortenTo(line, maxResultLength))
	}
}
