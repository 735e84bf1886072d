package wskctl

import (
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
)

// Severity says whether a diagnostic stops a deployment.
type Severity string

// Only SeverityError stops a deployment.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityNote    Severity = "note"
)

// Diagnostic is an error, a warning or a note. It never holds a secret.
type Diagnostic struct {
	Severity Severity
	// Code identifies the kind of problem, such as "ownership-conflict". The codes
	// are those of the command's JSON output. They are stable, unlike the texts.
	Code string
	// File and Line say where the problem is, if that is known. File is relative
	// to the current directory.
	File string
	Line int
	// Column counts from 1. It is 0 unless the problem is in a function's code.
	Column int
	// Summary says what is wrong.
	Summary string
	// Remedy says what to do about it, and may be empty. It names the fields of
	// this package, such as PlanOptions.Adopt.
	Remedy string
	// Detail is the output of another program, such as a failed build.
	Detail string
}

// String returns the diagnostic in the form "file:line: severity: summary; remedy".
func (d Diagnostic) String() string {
	text := string(d.Severity) + ": " + d.message()
	if d.File != "" {
		text = d.position() + ": " + text
	}
	return text
}

func (d Diagnostic) position() string {
	return diag.Position{File: d.File, Line: d.Line, Column: d.Column}.String()
}

func (d Diagnostic) message() string {
	if d.Remedy == "" {
		return d.Summary
	}
	return d.Summary + "; " + d.Remedy
}

// Error is the type of every error that this package returns.
type Error struct {
	// Diagnostics has at least one error, along with any warnings and notes.
	Diagnostics []Diagnostic

	cause error
}

// Error returns a line for each diagnostic that is an error.
func (e *Error) Error() string {
	var lines []string
	for _, d := range e.Diagnostics {
		switch {
		case d.Severity != SeverityError:
		case d.File != "":
			lines = append(lines, d.position()+": "+d.message())
		default:
			lines = append(lines, d.message())
		}
	}
	return strings.Join(lines, "\n")
}

// Unwrap returns the underlying error if there is one, such as context.Canceled.
func (e *Error) Unwrap() error { return e.cause }

// newError returns an error that has the diagnostics, followed by the cause unless that is nil.
func newError(cause error, diags ...diag.Diagnostic) error {
	e := &Error{Diagnostics: newDiagnostics(diags), cause: cause}
	if cause != nil {
		e.Diagnostics = append(e.Diagnostics, newDiagnostics(diag.AllFromError(cause))...)
	}
	return e
}

func newDiagnostics(diags diag.List) []Diagnostic {
	var converted []Diagnostic
	for _, d := range diags.Sorted() {
		converted = append(converted, newDiagnostic(d))
	}
	return converted
}

func newDiagnostic(d diag.Diagnostic) Diagnostic {
	return Diagnostic{
		Severity: Severity(d.Severity.String()),
		Code:     string(d.Code),
		File:     d.Position.File,
		Line:     d.Position.Line,
		Column:   d.Position.Column,
		Summary:  d.Summary,
		Remedy:   wording().Remedy(d.Remedy),
		Detail:   d.Detail,
	}
}

// wording names the options of this package. Remedies that need any other are left out.
func wording() diag.Wording {
	return diag.Wording{
		diag.OptionAdopt:           "PlanOptions.Adopt",
		diag.OptionAdoptFrom:       "PlanOptions.AdoptFrom",
		diag.OptionAllowUnset:      "LoadOptions.AllowUnset",
		diag.OptionSkipUnsupported: "LoadOptions.SkipUnsupported",
		diag.OptionSavedPlan:       "Client.PlanSaved",
		diag.OptionAuth:            "Config.Auth",
		diag.OptionConfirm:         "ApplyOptions.Confirmed",
		diag.OptionEnvironment:     "EnvironmentOptions.Name",
		diag.OptionDestroy:         "Client.PlanDestroy",
		diag.OptionForceFeeds:      "the option ForceFeeds",
		diag.OptionHost:            "Config.APIHost",
		diag.OptionLockTimeout:     "ApplyOptions.LockTimeout",
		diag.OptionMaxCodeSize:     "Config.MaxCodeSize",
		diag.OptionName:            "the option Name",
		diag.OptionPrefix:          "the option Prefix",
		diag.OptionPrune:           "PlanOptions.Prune",
		diag.OptionRefresh:         "PlanOptions.Refresh",
		diag.OptionPrebuilt:        "LoadOptions.Prebuilt",
		diag.OptionRunHooks:        "LoadOptions.RunHooks",
		diag.OptionRunCommands:     "EnvironmentOptions.RunCommands",
		diag.OptionRuntimeFallback: "PlanOptions.RuntimeFallback",
		diag.OptionVariables:       "LoadOptions.Env",
	}
}
