package appbuilder

import (
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
)

const pathSequence = "spec.sequence"

func (l *loader) declareSequence(d declaration) {
	isMap := l.checkKeys(d.field, "actions", "web", keyAnnotations)
	f := l.newFunction(d, d.Key)
	annotations := l.functionAnnotations(d)
	actions := l.get(d.field, "actions")
	components, ok := l.components(d, actions)
	if len(components) == 0 && ok && isMap {
		l.Errorf(diag.MissingField, d.At, "the sequence %s has no actions", d.Key).
			Advisef("set actions to their names, with commas between them")
	}
	if f.Check(pathSequence, ok && len(components) > 0) && l.requiresAdobeAuth(d) {
		delete(annotations, entity.AnnotationAdobeAuth)
		if validator := l.validator(d.unit.hasFrontEnd); components[0] != validator {
			components = slices.Insert(components, 0, validator)
		}
	}
	f.Locate(pathSequence, actions.At)
	f.Spec.Sequence = append([]string{}, components...)
	l.put(f.Builder, kit.Annotations, annotations)
	if inputs := l.get(d.field, keyInputs); inputs.IsSet() {
		l.Warnf(diag.Ignored, inputs.At, "OpenWhisk discards the inputs of a sequence").
			Advisef("move them to its first action or its package")
	}
	l.Declare(f.Builder)
}

// components returns the full names of a sequence's actions, and reports whether all are valid.
func (l *loader) components(d declaration, actions field) (names []string, ok bool) {
	items := []kit.Field{actions.Field}
	if actions.Is(document.List) {
		items = l.Items(actions.Field)
	}
	for _, item := range items {
		text, ok := l.text(field{Field: item})
		if !ok {
			return nil, false
		}
		for written := range strings.FieldsFuncSeq(strings.Join(strings.Fields(text), ""), func(r rune) bool { return r == ',' }) {
			name := l.functionName(d.pkg, written)
			if !l.CheckReference(item, entity.Function, name) {
				return nil, false
			}
			if name == l.validator(false) {
				name = l.validator(d.unit.hasFrontEnd)
			}
			names = append(names, name)
		}
	}
	return names, true
}

// functionName returns the full name of an action that is mentioned in a package. A leading slash
// means nothing to aio, which goes by the number of parts.
func (l *loader) functionName(pkg, written string) string {
	switch parts := strings.Split(strings.TrimPrefix(written, "/"), "/"); {
	case !strings.Contains(written, "/"):
		return kit.Qualify(pkg, written)
	case len(parts) == 1:
		return parts[0]
	case len(parts) == 2:
		return kit.Qualify(l.packageName(parts[0]), parts[1])
	default:
		return "/" + strings.Join(parts, "/")
	}
}
