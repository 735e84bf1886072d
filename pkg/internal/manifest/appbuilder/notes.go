package appbuilder

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
)

// noteOtherParts names the parts of the project that are not OpenWhisk's, and that only aio can deploy.
func (l *loader) noteOtherParts() {
	var parts []string
	var at diag.Position
	add := func(part string, isPresent bool, where diag.Position) {
		if isPresent && !slices.Contains(parts, part) {
			parts = append(parts, part)
			at = cmp.Or(at, where)
		}
	}
	for _, u := range l.units {
		events := l.get(l.get(u.config, "events"), "registrations")
		operations := l.get(u.config, "operations")
		database := l.get(l.get(u.manifest, "database"), "auto-provision")
		add("web assets", u.hasFrontEnd, l.at(u.web))
		add("event registrations", events.IsSet(), events.At)
		add("entry in the extension registry", operations.IsSet(), operations.At)
		add("database", isOn(database), database.At)
	}
	if len(parts) == 0 {
		return
	}
	list := parts[len(parts)-1]
	if len(parts) > 1 {
		list = strings.Join(parts[:len(parts)-1], ", ") + " and " + list
	}
	l.Notef(diag.Ignored, at, "wskctl does not deploy the project's %s", list).
		Advisef("run aio app deploy --no-actions for that")
}
