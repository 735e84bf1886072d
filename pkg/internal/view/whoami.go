package view

import (
	"cmp"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// whoAmIVersion rises only with a change that would break a reader.
const whoAmIVersion = 1

// WhoAmI is the document that whoami prints.
type WhoAmI struct {
	Version     int       `json:"version"`
	Environment string    `json:"environment,omitempty"`
	Host        string    `json:"host"`
	Namespace   string    `json:"namespace"`
	Settings    []Setting `json:"settings"`
}

// Setting is one of a run's settings, and the place that it came from. A secret has no Value.
type Setting struct {
	Name   string `json:"name"`
	Value  string `json:"value,omitempty"`
	Source string `json:"source"`
}

// NewWhoAmI returns a document without settings. The namespace is empty if the server did not tell it.
func NewWhoAmI(environment, host, namespace string) *WhoAmI {
	return &WhoAmI{Version: whoAmIVersion, Environment: environment, Host: host, Namespace: namespace}
}

// Add lists a setting, unless it came from nowhere.
func (w *WhoAmI) Add(name, value, source string) {
	if source != "" {
		w.Settings = append(w.Settings, Setting{name, value, source})
	}
}

// WhoAmI prints the server and the namespace, and then each setting with its source.
func (p Printer) WhoAmI(w *WhoAmI) {
	p.linef(bold, "Server %s, namespace %s", w.Host, cmp.Or(w.Namespace, "unknown"))
	var rows [][]string
	for _, s := range w.Settings {
		rows = append(rows, []string{s.Name, oneLine(cmp.Or(s.Value, entity.Redacted)), "from " + s.Source})
	}
	p.Table("Settings:", rows)
}
