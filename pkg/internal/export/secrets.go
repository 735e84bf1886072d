package export

import (
	"github.com/wskctl/wskctl/pkg/internal/capture"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// withholdSecrets flags as secret every value that must not be written, so that it becomes a
// reference. It removes those that cannot become one.
func (s *snapshot) withholdSecrets(items []*item) {
	var wanted []*entity.Entity
	for _, it := range items {
		wanted = append(wanted, it.want)
	}
	known := s.KnownSecrets(wanted...)
	withSecrets := map[entity.Name]bool{}
	for _, it := range items {
		s.withholdOverrides(it)
		it.withholdCopies(known)
		it.withholdAnnotations()
		it.withholdFromAPI(known)
		if code := it.want.Exec.Code; code != nil && known.OccurIn(code.Text) {
			it.warnf("its source holds a value that is secret elsewhere in the namespace").
				Advisef("check it before you share it")
		}
		if len(it.want.SecretValues()) > 0 {
			withSecrets[it.want.Name] = true
			withSecrets[it.want.Name.Parent()] = true
		}
	}
	for _, it := range items {
		it.want.PublishSecrets = it.want.Publish && withSecrets[it.want.Name]
		if it.want.PublishSecrets {
			it.notef("is published with secrets in it, which every account can read")
		}
	}
}

// withholdOverrides flags a value that overrides an inherited secret, because it may be an older copy
// of that secret.
func (s *snapshot) withholdOverrides(it *item) {
	name, _ := s.Source(it.live)
	source := s.Fetched(name)
	if it.confirmed || source == nil {
		return
	}
	for key, inherited := range s.Parameters(source) {
		if own, ok := it.want.Parameters[key]; ok && inherited.Secret && !capture.IsBlank(own.JSON) {
			own.Secret = true
			it.want.Parameters[key] = own
		}
	}
}

func (it *item) withholdCopies(known capture.KnownSecrets) {
	for _, values := range capture.ValuesOf(it.want) {
		for _, name := range values.Keys() {
			value := values[name]
			if !value.Secret && known.HaveCopy(name, value.JSON) {
				it.notef("%q holds the key, or a value that is secret elsewhere, so it is not written", name)
				value.Secret = true
				values[name] = value
			}
		}
	}
}

// withholdAnnotations removes secret annotations. Only the web password can come from a reference,
// through spec.webAuth, which requires spec.web and the annotations that it sets.
func (it *item) withholdAnnotations() {
	annotations := it.want.Annotations
	for _, name := range annotations.Keys() {
		if annotations[name].Secret && (name != entity.AnnotationWebAuth || !it.want.IsWeb()) {
			it.warnf("the annotation %q is secret and cannot come from a reference here, so it is left out", name).
				Advisef("add it by hand if it is needed")
			delete(annotations, name)
		}
	}
	if !annotations[entity.AnnotationWebAuth].Secret || fitsWebField(it.want) {
		return
	}
	it.notef("webAuth needs web: true, so raw-http and final are written out with the meaning that they have now")
	for _, name := range []string{entity.AnnotationRawHTTP, entity.AnnotationFinal} {
		annotations[name] = entity.Value{JSON: entity.Bool(annotations[name].JSON == entity.Bool(true))}
	}
}
