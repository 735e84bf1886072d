package view

import (
	"fmt"

	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// Progress prints each result as it comes. On a terminal, a last line counts them.
type Progress struct {
	out, errs   Printer
	done, total int
	// started says that the empty line before the first result has been printed.
	started bool
}

// NewProgress starts to show total changes. Failures and warnings go to errs.
func NewProgress(out, errs Printer, total int) *Progress {
	p := &Progress{out: out, errs: errs, total: total}
	if total > 0 {
		p.start()
	}
	p.drawCounter()
	return p
}

func (p *Progress) start() {
	if !p.started {
		p.started = true
		p.out.blank()
	}
}

// Result prints one result.
func (p *Progress) Result(result plan.Result) {
	p.eraseCounter()
	subject := result.Change.Subject()
	style := styleOf(result.Change.Action)
	switch result.Status {
	case plan.Done:
		p.out.labelled(style.color, fmt.Sprintf("  %-8s", style.past), subject.String())
	case plan.Kept:
		p.out.labelled(yellow, "  kept    ", subject.String())
	case plan.Skipped:
		p.out.labelled(yellow, "  skipped ", fmt.Sprintf("%s: %s", subject, oneLine(p.errs.Wording.Explain(result.Err))))
	case plan.Failed:
		text := fmt.Sprintf("could not %s %s: %s", result.Change.Action, subject, oneLine(p.errs.Wording.Explain(result.Err)))
		if at := subject.Origin.Position; at.File != "" {
			text = at.String() + ": " + text
		}
		p.errs.labelled(red, "error:", text)
	}
	for _, warning := range result.Warnings {
		p.errs.labelled(yellow, "warning:", fmt.Sprintf("%s: %s", subject, oneLine(warning)))
	}
	p.done++
	p.drawCounter()
}

// Pause takes the counter off the terminal until the next result, so that something else can be printed.
func (p *Progress) Pause() {
	if p.done < p.total {
		p.eraseCounter()
	}
}

func (p *Progress) drawCounter() {
	if p.out.Terminal && p.done < p.total {
		fmt.Fprint(p.out.Out, p.out.paint(faint, fmt.Sprintf("  %d of %d…", p.done, p.total))+"\r")
	}
}

func (p *Progress) eraseCounter() {
	if p.out.Terminal {
		fmt.Fprint(p.out.Out, "\x1b[K")
	}
}
