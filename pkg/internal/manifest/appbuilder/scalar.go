package appbuilder

import (
	"strconv"
	"strings"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
)

var (
	leadingZero = lazyregexp.New(`^[-+]?0[0-9_]+$`)
	dateStart   = lazyregexp.New(`^\d{4}-\d\d-\d\d`)
)

// readAsJSYAML changes a node to what aio's YAML library makes of it. Package document reads as kubectl does.
func readAsJSYAML(node *document.Node) {
	for i, entry := range node.Fields {
		if entry.KubectlOnly {
			node.Fields[i].Err = nil
		}
	}
	switch {
	case node.Kind == document.Bool && !strings.EqualFold(node.Text, node.Literal):
		node.Kind = document.String
		node.Err = nil
	case node.Kind == document.Number && leadingZero().MatchString(node.Text):
		node.Err = nil
		if number, err := strconv.ParseInt(strings.ReplaceAll(node.Text, "_", ""), 8, 64); err == nil {
			node.Literal = strconv.FormatInt(number, 10)
		} else {
			node.Kind = document.String
		}
	}
}

// asDate returns the text that JavaScript sends for a value that YAML reads as a date.
func asDate(node *document.Node) (text string, ok bool) {
	if !node.Plain || !dateStart().MatchString(node.Text) {
		return "", false
	}
	written := strings.Replace(node.Text, " ", "T", 1)
	for _, layout := range []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04:05"} {
		if date, err := time.Parse(layout, written); err == nil {
			return date.UTC().Format("2006-01-02T15:04:05.000Z"), true
		}
	}
	return "", false
}

// isOn reports whether a value switches on web access, or raw HTTP.
func isOn(f field) bool {
	if f.Is(document.Bool) {
		return f.Node.Literal == "true"
	}
	return f.Is(document.String) && (f.Node.Text == "yes" || f.Node.Text == "true" || isRaw(f))
}

func isRaw(f field) bool { return f.Is(document.String) && f.Node.Text == "raw" }

// isOff reports whether a value is absent, or clearly says no. Any other value switches a safeguard on.
func isOff(f field) bool {
	if !f.IsSet() {
		return true
	}
	switch strings.ToLower(f.Node.Text) {
	case "false", "no", "off", "0":
		return true
	default:
		return false
	}
}
