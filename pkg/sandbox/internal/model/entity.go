// Package model holds OpenWhisk's entities as the API shows them, and the
// server's rules for reading a request's body and merging it into them.
package model

import (
	"cmp"
	"time"

	"github.com/wskctl/wskctl/pkg/sandbox/internal/refusal"
)

// Collection is the segment of the API's paths that names a kind of entity.
type Collection string

// The collections. All but Activations share one space of names.
const (
	Actions     Collection = "actions"
	Packages    Collection = "packages"
	Triggers    Collection = "triggers"
	Rules       Collection = "rules"
	Activations Collection = "activations"
)

// Entity is an action, a package, a trigger or a rule. Once stored it is
// shared, and nothing changes it.
type Entity interface {
	// Collection also works on a nil pointer.
	Collection() Collection
	Metadata() *Meta
	// Row returns what a list shows.
	Row() Row
}

// Meta is what every entity has.
type Meta struct {
	// Namespace includes the package, if there is one.
	Namespace   string     `json:"namespace"`
	Name        string     `json:"name"`
	Version     Version    `json:"version"`
	Publish     bool       `json:"publish"`
	Annotations Parameters `json:"annotations"`
	Updated     int64      `json:"updated"`
	// Revision is the database's, and zero before the first write.
	Revision uint64 `json:"-"`
}

// Metadata returns m, for the entities that embed it.
func (m *Meta) Metadata() *Meta { return m }

// FullName returns the entity's name.
func (m *Meta) FullName() Name { return Name{Path: m.Namespace, Name: m.Name} }

func (m *Meta) row() Row {
	row := Row{Meta: *m}
	row.Annotations = m.Annotations.listed()
	return row
}

// Row is an entity in a list. Each collection fills its own fields.
type Row struct {
	Meta
	Limits  Limits         `json:"limits,omitzero"`
	Exec    *listedExec    `json:"exec,omitempty"`
	Binding *listedBinding `json:"binding,omitempty"`
	Trigger Name           `json:"trigger,omitzero"`
	Action  Name           `json:"action,omitzero"`
}

// Put is the body of a PUT, as far as the server reads it before it considers
// the collection.
type Put struct {
	members     *members
	exec        *Exec
	parameters  Parameters
	annotations Parameters
	version     Version
	publish     *bool
}

// ReadPut reads the members that have a size limit, and checks their size.
func ReadPut(body any) (Put, error) {
	m := membersOf(body, "exec")
	put := Put{
		members:     m,
		exec:        optional(m, "exec", readExec),
		parameters:  optional(m, "parameters", readParameters),
		annotations: optional(m, "annotations", readParameters),
	}
	if m.err != nil {
		return Put{}, m.err
	}
	if put.exec != nil && put.exec.size() > maxCodeBytes {
		return Put{}, refusal.TooLarge("exec", put.exec.size(), maxCodeBytes)
	}
	if size := put.parameters.size(); size > MaxParameterBytes {
		return Put{}, refusal.TooLarge("parameters", size, MaxParameterBytes)
	}
	if size := put.annotations.size(); size > MaxParameterBytes {
		return Put{}, refusal.TooLarge("annotations", size, MaxParameterBytes)
	}
	return put, nil
}

// withMeta reads the remaining members that every collection has.
func (p Put) withMeta() Put {
	p.version = optional(p.members, "version", readVersion)
	p.publish = optional(p.members, "publish", readBool)
	return p
}

// meta returns the metadata that follows old, which is zero on a create.
func (p Put) meta(name Name, old Meta) Meta {
	return Meta{
		Namespace:   name.Path,
		Name:        name.Name,
		Version:     cmp.Or(p.version, old.Version.next()),
		Publish:     *cmp.Or(p.publish, &old.Publish),
		Annotations: p.annotations.or(old.Annotations),
		Updated:     time.Now().UnixMilli(),
		Revision:    old.Revision,
	}
}
