package plan

import (
	"maps"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// hasValidator reports whether a function is a sequence that has one of Adobe's validators check its callers.
func hasValidator(function *entity.Entity) bool {
	return slices.ContainsFunc(function.Exec.Components, entity.Name.IsAdobeValidator)
}

// checkValidators refuses to write a sequence whose validator the server lacks, and warns of a web function that loses its own.
func (r *run) checkValidators(change *Change) {
	want := change.Desired
	if change.Function.KeepExec || want.Incomplete && !want.IsSequence() {
		return
	}
	if live := change.Live; live != nil && hasValidator(&live.Entity) && want.IsWeb() && !hasValidator(want) {
		r.warnf(diag.Exposed, want, "", "%s loses Adobe's validator, so its callers will need no token", want).
			Advisef("if that is not meant, deploy it with require-adobe-auth: true")
	}
	// Adobe's own hosts have the validators, and need not let a client read them.
	if platform := r.state.Catalog.Platform; platform.ID == entity.Adobe && platform.Domain != "" {
		return
	}
	for _, name := range want.Exec.Components {
		if name.IsAdobeValidator() && r.confirm(entity.Function, name) == nil && !r.lacksValidator {
			r.lacksValidator = true
			r.errorf(diag.MissingDependency, want, "spec.sequence",
				"%s requires Adobe's sign-in, and this server has no %s to check it", want, name).
				Advisef("deploy to Adobe, or to a sandbox that stands in for it").
				Advisef("protect it with require-whisk-auth in place of require-adobe-auth")
		}
	}
}

// keepCodeWithheld returns a function with the annotation disable-download if Adobe's server has it, where it cannot be turned off.
func (r *run) keepCodeWithheld(want *entity.Entity, live *entity.Live) *entity.Entity {
	if r.state.Catalog.Platform.ID != entity.Adobe || want.Kind != entity.Function || !live.WithholdsCode() || want.WithholdsCode() {
		return want
	}
	if !want.IsSequence() {
		r.warnf(diag.Kept, want, "", "%s keeps %s, which Adobe's server does not turn off", want, entity.AnnotationNoDownload).
			Advisef("declare it, or give the function another name")
	}
	kept := *want
	kept.Annotations = entity.Values{}
	maps.Copy(kept.Annotations, want.Annotations)
	kept.Annotations[entity.AnnotationNoDownload] = live.Annotations[entity.AnnotationNoDownload]
	return &kept
}

// keepDisabled returns a rule as disabled if it is so on the server, and its format has no say in that.
func (r *run) keepDisabled(want *entity.Entity, live *entity.Live) *entity.Entity {
	if !want.StaysDisabled {
		return want
	}
	trigger := r.find(entity.Trigger, live.Trigger)
	if trigger == nil || !r.fetch(trigger) {
		return want
	}
	kept := *want
	link, linked := trigger.Links[live.Name]
	kept.Disabled = linked && !link.Active
	return &kept
}
