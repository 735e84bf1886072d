package model

import (
	"cmp"

	"github.com/wskctl/wskctl/pkg/sandbox/internal/apierror"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/jsonvalue"
)

const (
	provideAPIKey   = "provide-api-key"
	disableDownload = "disable-download"
)

// Action is a function or a sequence.
type Action struct {
	Meta
	Exec       Exec       `json:"exec"`
	Parameters Parameters `json:"parameters"`
	Limits     Limits     `json:"limits"`
	// Binding is the binding that the action was reached through. It is never stored.
	Binding string `json:"binding,omitempty"`
}

type listedExec struct {
	Binary bool `json:"binary"`
}

// Collection returns Actions.
func (*Action) Collection() Collection { return Actions }

// Row implements Entity.
func (a *Action) Row() Row {
	row := a.row()
	row.Limits = a.Limits
	row.Exec = &listedExec{Binary: a.Exec.IsBinary()}
	return row
}

// IsConductor reports whether the action chooses other actions to run.
func (a *Action) IsConductor() bool {
	return !a.Exec.IsSequence() && jsonvalue.Truthy(a.Annotations["conductor"].Value)
}

// GetsAPIKey reports whether the action gets its caller's key, which is so unless an
// annotation turns it off.
func (a *Action) GetsAPIKey() bool {
	annotation, present := a.Annotations[provideAPIKey]
	return !present || jsonvalue.Truthy(annotation.Value)
}

// Withholds reports whether the platform keeps an action's code from everyone, its owner included.
func (p *Platform) Withholds(action *Action) bool {
	return p.WithholdsCode && !action.Exec.IsSequence() && action.Annotations.IsTrue(disableDownload)
}

// CheckFinal refuses a payload that overrides a parameter of a final action.
func (a *Action) CheckFinal(payload jsonvalue.Object) error {
	if !a.Annotations.IsTrue("final") {
		return nil
	}
	for key := range payload {
		if a.Parameters[key].Value != nil {
			return apierror.ReservedParameters()
		}
	}
	return nil
}

// ActionPut is a request to write an action.
type ActionPut struct {
	put            Put
	limits         limitsPut
	delAnnotations []string
}

// Action reads the rest of the body as an action's, and checks its limits.
func (p Put) Action() (ActionPut, error) {
	request := ActionPut{
		limits:         optional(p.members, "limits", readLimits),
		put:            p.withMeta(),
		delAnnotations: optional(p.members, "delAnnotations", readStrings),
	}
	if _, isSequence := request.Sequence(); isSequence {
		// The real server drops delAnnotations when it resolves the components.
		request.delAnnotations = nil
	}
	return request, cmp.Or(p.members.err, request.limits.checkRanges(p.platform))
}

// Sequence returns the components, if the request writes a sequence.
func (r ActionPut) Sequence() (Components, bool) {
	if r.put.exec == nil || !r.put.exec.IsSequence() {
		return nil, false
	}
	return r.put.exec.Components, true
}

// Apply returns the action that the request makes of old, which is nil on a create.
func (r ActionPut) Apply(name Name, old *Action) (*Action, error) {
	platform := r.put.platform
	switch {
	case r.limits.instances != nil && *r.limits.instances > platform.MaxInFlight:
		return nil, apierror.BadRequest("Max action instance concurrency must not exceed your namespace concurrency of %d.", platform.MaxInFlight)
	case old == nil && r.put.exec == nil:
		return nil, apierror.BadRequest("exec undefined")
	case r.put.exec != nil && !r.put.exec.storable():
		return nil, apierror.Internal()
	case old == nil:
		old = &Action{Limits: platform.Defaults}
	}
	action := &Action{
		Meta:   r.put.meta(name, old.Meta),
		Exec:   *cmp.Or(r.put.exec, &old.Exec),
		Limits: r.limits.apply(old.Limits),
	}
	action.Parameters = r.parameters(&action.Exec, old)
	action.Annotations = r.annotations(&action.Exec, old)
	return action, nil
}

func (r ActionPut) parameters(exec *Exec, old *Action) Parameters {
	switch {
	case exec.IsSequence():
		return Parameters{"_actions": {Value: exec.Components.paths()}}
	case old.Exec.IsSequence():
		return r.put.parameters
	default:
		return r.put.parameters.or(old.Parameters)
	}
}

// annotations merges the request's annotations into the old ones by key. Every other
// collection replaces them.
func (r ActionPut) annotations(exec *Exec, old *Action) Parameters {
	kept := jsonvalue.Merge(old.Annotations)
	for _, key := range r.delAnnotations {
		delete(kept, key)
	}
	if old.Revision == 0 && !r.put.platform.ProvidesKey {
		kept[provideAPIKey] = Parameter{Value: false}
	}
	merged := jsonvalue.Merge(kept, r.put.annotations)
	if r.put.platform.WithholdsCode && old.Annotations.IsTrue(disableDownload) {
		merged[disableDownload] = Parameter{Value: true}
	}
	merged["exec"] = Parameter{Value: exec.Kind}
	return merged
}
