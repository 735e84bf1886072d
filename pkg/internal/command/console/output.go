package console

import (
	"cmp"
	"context"
	"io"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/view"
)

// These are the values of --output.
const (
	Text     = "text"
	JSON     = "json"
	Markdown = "markdown"
)

// Output is what one run tells the user: either text as the run goes, or a
// document at its end. Diagnostics go to stderr in both cases.
type Output struct {
	*Console
	// Text prints to stdout, or discards everything if the output is quiet.
	Text   view.Printer
	Report *view.Report
	Quiet  bool
}

// NewOutput returns an output with an empty report. A quiet one prints no text.
func (c *Console) NewOutput(quiet bool) *Output {
	out := &Output{c, c.Out, view.NewReport(c.Errs.Wording), quiet}
	if quiet {
		out.Text = view.Printer{Out: io.Discard}
	}
	return out
}

// WithOutput calls run. If the format is a document, it then prints the report, whether or not run failed.
func (c *Console) WithOutput(ctx context.Context, format string, run func(*Output) error) error {
	out := c.NewOutput(format != Text)
	err := explainTimeout(ctx, run(out))
	if err != nil && !IsSilent(err) {
		out.Report.AddDiagnostics(diag.AllFromError(err))
	}
	switch format {
	case JSON:
		return cmp.Or(c.Out.JSON(out.Report), err)
	case Markdown:
		c.Out.Markdown(out.Report)
	}
	return err
}

// Check is Console.Check, and also adds the diagnostics to the report.
func (o *Output) Check(diags diag.List) error {
	o.Report.AddDiagnostics(diags)
	return o.Console.Check(diags)
}
