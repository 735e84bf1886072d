package wskdeploy

import (
	"maps"
	"strconv"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

const (
	annotationOptions = "web-custom-options"

	// maxWebAuth is the largest integer that JavaScript can represent exactly.
	maxWebAuth = 1<<53 - 1
)

// annotations merges the annotations of an entity and of its overrides. It leaves out the one that the server injects
// and the deployers' marks, because exported manifests contain them.
func (s *scope) annotations(injected string, own kit.Section, overrides ...kit.Section) values {
	all := values{}
	for _, keys := range append([]kit.Section{own}, overrides...) {
		for _, entry := range s.namedEntries(keys.Get("annotations")) {
			if entry.Key != injected && entry.Key != entity.AnnotationManaged && entry.Key != entity.AnnotationMark {
				all[entry.Key] = s.evaluateAnnotation(entry)
			}
		}
	}
	return all
}

// evaluateAnnotation keeps a string inside a list or an object as it is written if a variable in it is
// unset. wskdeploy expands no variables there, and Apache's own catalog describes parameters with
// names such as $fieldName.
func (s *scope) evaluateAnnotation(f kit.Field) kit.Value {
	if !f.Node.Is(document.List, document.Map) {
		return s.evaluate(f)
	}
	expand := func(text kit.Field) kit.Value {
		if v := s.expand(text); len(v.Unset) == 0 {
			return v
		}
		return kit.Verbatim(text)
	}
	return s.Encode(f, expand, s.legacyKey)
}

// annotate gathers a function's annotations, in rising precedence: its own, those that its other keys
// stand for, and those of the deployment files.
func (p *packageReader) annotate(f *function, keys kit.Section, overrides []kit.Section) {

	p.addAnnotations(f, keys)
	p.readWeb(f, keys.Get("web", "web-export"))
	flags := []string{entity.AnnotationRawHTTP, entity.AnnotationFinal, annotationOptions, entity.AnnotationConductor, entity.AnnotationFeed}
	for _, key := range flags {
		flag := keys.Get(key)
		on, ok := p.flag(flag)
		isSwitch := key == entity.AnnotationConductor || key == entity.AnnotationFeed
		if flag.IsSet() && f.Check(kit.Annotations+"."+key, ok) && (on || !isSwitch) {
			f.annotations[key] = kit.Value{JSON: entity.Bool(on), At: flag.At}
			f.pinned[key] = true
		}
	}
	if auth := keys.Get(entity.AnnotationWebAuth); auth.IsSet() {
		f.annotations[auth.Key] = p.evaluate(auth)
	}
	for _, override := range overrides {
		p.addAnnotations(f, override)
	}
	if auth, ok := f.annotations[entity.AnnotationAdobeAuth]; ok && auth.JSON != entity.Bool(false) {
		p.Errorf(diag.Exposed, auth.At, "require-adobe-auth would not protect the action, as only an App Builder project has it").
			Advisef("put the project's package.json beside its manifest.yml, or use require-whisk-auth")
		delete(f.annotations, entity.AnnotationAdobeAuth)
	}
	if auth, ok := f.annotations[entity.AnnotationWebAuth]; ok {
		p.checkWebAuth(auth)
	}
}

// addAnnotations adds a section's annotations. It reads a string under web-export like the key web,
// because the server accepts only a boolean there.
func (p *packageReader) addAnnotations(f *function, keys kit.Section) {
	all := p.annotations(entity.AnnotationExec, keys)
	if web := keys.Get("annotations").Get(entity.AnnotationWeb); web.Is(document.String) {
		delete(all, entity.AnnotationWeb)
		p.readWeb(f, web)
	}
	maps.Copy(f.annotations, all)
}

func (p *packageReader) readWeb(f *function, web kit.Field) {
	mode, ok := p.text(web)
	if !f.Check("spec.web", ok) || mode == "" {
		return
	}
	on, ok := parseFlag(mode)
	raw := strings.EqualFold(mode, "raw")
	if !f.Check("spec.web", ok || raw) {
		p.reject(web, mode, "write true, false or raw")
		return
	}
	p.setWeb(f, web.At, on || raw, raw)
}

// setWeb sets the three annotations that the key web stands for.
func (l *loader) setWeb(f *function, at diag.Position, on, raw bool) {
	for key, flag := range map[string]bool{entity.AnnotationWeb: on, entity.AnnotationRawHTTP: raw, entity.AnnotationFinal: on} {
		own, declared := f.annotations[key]
		switch {
		case f.pinned[key]:
			continue
		case declared && own.JSON != entity.Bool(flag):
			l.Warnf(diag.Ignored, own.At, "the annotation %s is replaced with %t because of line %d", key, flag, at.Line).
				Advisef("to choose its value, write %s as a key of the action", key)
		}
		f.annotations[key] = kit.Value{JSON: entity.Bool(flag), At: at}
	}
}

// checkWebAuth refuses a value that would not protect the function.
func (l *loader) checkWebAuth(auth kit.Value) {
	text, isText := auth.JSON.Text()
	number, err := strconv.ParseInt(string(auth.JSON), 10, 64)
	switch {
	case auth.Invalid, l.IsUnset(auth):
	case isText && text != "", auth.JSON == "true", auth.JSON == "false", err == nil && number >= 1 && number <= maxWebAuth:
	case auth.Secret:
		l.DeferErrorf(diag.Exposed, resource.InValue, auth.At, "%s comes out empty, and would not protect the action", entity.AnnotationWebAuth).
			Advisef("give its variable a value")
	default:
		l.Errorf(diag.Exposed, auth.At, "%s would not protect the action", entity.AnnotationWebAuth).
			Advisef("write true, a text that is not empty, or a whole number from 1 to %d", int64(maxWebAuth))
	}
}
