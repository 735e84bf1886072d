package controller

import (
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
)

// MaxMessageLength fits both a condition's message and an event's note.
const MaxMessageLength = 1000

// Wording returns the fields and annotations by which a resource asks for the options that remedies offer.
func Wording() diag.Wording {
	return diag.Wording{
		diag.OptionAdopt:       "adopt: true",
		diag.OptionAdoptFrom:   "adoptFrom:",
		diag.OptionAllowCIDR:   "--allow-cidr",
		diag.OptionAuth:        "auth in the Connection's Secret",
		diag.OptionBuildMemory: "a larger --build-memory",
		diag.OptionDestroy:     "kubectl delete",
		diag.OptionForceFeeds:  `the annotation wskctl.dev/force-feeds: "true"`,
		diag.OptionName:        "the label wskctl.dev/project",
		diag.OptionPrune:       "prune: true",
		diag.OptionRefresh:     "kubectl wsk sync",
		diag.OptionVariables:   "variablesFrom",
	}
}

// Summarize joins diagnostics into the message of a condition.
func Summarize(diags diag.List) string {
	var lines []string
	for _, diagnostic := range diags.Sorted() {
		lines = append(lines, Wording().Line(diagnostic))
	}
	return strings.Join(lines, ". ")
}

// Truncate cuts a message to the length that a status may have.
func Truncate(message string) string { return TruncateTo(message, MaxMessageLength) }

// TruncateTo cuts a message to a length in bytes, and adds an ellipsis if it did.
func TruncateTo(message string, length int) string {
	if len(message) <= length {
		return message
	}
	return strings.ToValidUTF8(message[:length], "") + "…"
}
