package diag

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Remedy lists the ways to get past a diagnostic. Any one of them is enough.
type Remedy []Alternative

// Alternative is one way to get past a diagnostic.
type Alternative struct {
	// Text is an instruction, such as "choose another name".
	Text string
	// Option, if it is set, is the option that the instruction needs, and Value
	// is what the option must be set to, if that is known.
	Option Option
	Value  string
}

// Option is something that a user can ask of a front end. It is a flag on the
// command line, a field of a resource in a cluster, and a field in the library.
type Option string

// The options that remedies refer to.
const (
	OptionAdopt           Option = "adopt"
	OptionAdoptFrom       Option = "adopt-from"
	OptionAllowCIDR       Option = "allow-cidr"
	OptionAllowUnset      Option = "allow-unset"
	OptionAuth            Option = "auth"
	OptionBuildMemory     Option = "build-memory"
	OptionConfirm         Option = "confirm"
	OptionDestroy         Option = "destroy"
	OptionEnvFile         Option = "env-file"
	OptionEnvironment     Option = "environment"
	OptionForceFeeds      Option = "force-feeds"
	OptionHost            Option = "host"
	OptionInit            Option = "init"
	OptionLockTimeout     Option = "lock-timeout"
	OptionManifestKey     Option = "manifest-key"
	OptionMaxCodeSize     Option = "max-code-size"
	OptionName            Option = "name"
	OptionNamespace       Option = "namespace"
	OptionPrebuilt        Option = "prebuilt"
	OptionPrefix          Option = "prefix"
	OptionPrune           Option = "prune"
	OptionRefresh         Option = "refresh"
	OptionRepairDrift     Option = "repair-drift"
	OptionRunCommands     Option = "run-commands"
	OptionRunHooks        Option = "run-hooks"
	OptionRuntimeFallback Option = "runtime-fallback"
	OptionSavedPlan       Option = "saved-plan"
	OptionSkipUnsupported Option = "skip-unsupported"
	OptionVariables       Option = "variables"
)

// Wording has a front end's name for each of its options, such as "--prune".
// An alternative whose option the front end lacks is left out of a message. A
// nil Wording has every option, under the option's own name.
type Wording map[Option]string

// Remedy returns the alternatives as the second half of a sentence.
func (w Wording) Remedy(remedy Remedy) string {
	var parts []string
	for _, alternative := range remedy {
		text := alternative.Text
		if alternative.Option != "" {
			name, known := w[alternative.Option]
			if w == nil {
				name = string(alternative.Option)
			} else if !known {
				continue
			}
			text += " with " + name
		}
		if alternative.Value != "" {
			text += " " + strconv.Quote(alternative.Value)
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", or ")
}

// Message returns the diagnostic's summary, followed by its remedy.
func (w Wording) Message(d Diagnostic) string {
	if remedy := w.Remedy(d.Remedy); remedy != "" {
		return d.Summary + "; " + remedy
	}
	return d.Summary
}

// Line returns "file:line: message".
func (w Wording) Line(d Diagnostic) string {
	if d.Position.File == "" {
		return w.Message(d)
	}
	return d.Position.String() + ": " + w.Message(d)
}

// Explain returns the text of an error, followed by its remedy if it has one.
func (w Wording) Explain(err error) string { return w.Message(FromError(err)) }

// remediableError carries a code and a remedy through the errors that wrap it.
type remediableError struct {
	error
	code   Code
	remedy Remedy
}

func (e *remediableError) Unwrap() error { return e.error }

// Wrap gives an error a code and a remedy. The error's own text stays as it is,
// so that a front end can add the remedy in its terms.
func Wrap(err error, code Code, remedy ...Alternative) error {
	return &remediableError{err, code, remedy}
}

// Advise gives an error a remedy that reads the same in every front end.
func Advise(err error, format string, args ...any) error {
	return Wrap(err, Failed, Alternative{Text: fmt.Sprintf(format, args...)})
}

// Err is the reverse of FromError.
func (d Diagnostic) Err() error { return Wrap(errors.New(d.Summary), d.Code, d.Remedy...) }

// FromError returns an error as a diagnostic, with the code and the remedy that Wrap gave it.
func FromError(err error) Diagnostic {
	d := Diagnostic{Code: Failed, Summary: err.Error()}
	if wrapped, ok := errors.AsType[*remediableError](err); ok {
		d.Code = wrapped.code
		d.Remedy = wrapped.remedy
	}
	return d
}
