package wskdeploy

import (
	"maps"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

// input is one entry of inputs.
type input struct {
	kit.Value

	// blank says that the input was given no value, and so has the zero value of its type.
	blank    bool
	required bool
}

// inputForm is an input as it is written, in either the single-line or the multi-line form.
type inputForm struct {
	inputType
	// written is the input's value, or else its default.
	written  kit.Field
	required bool
}

// isMultiLine reports whether a map describes an input, as opposed to being the input's value.
func isMultiLine(f kit.Field) bool {
	return f.Is(document.Map) && !slices.ContainsFunc(f.Node.Fields, func(entry document.Field) bool {
		switch entry.Key {
		case "value", "default", "schema":
			return false
		case "type", "description", "status":
			return entry.Value.Is(document.Map, document.List)
		case "required":
			return !entry.Value.Is(document.Bool, document.Null)
		}
		return true
	})
}

func (l *loader) readForm(f kit.Field) inputForm {
	form := inputForm{inputType: inputType{zero: kit.EmptyString}, written: f}
	if !isMultiLine(f) {
		return form
	}
	parts := map[string]kit.Field{}
	for _, part := range l.Entries(f) {
		parts[part.Key] = part
	}
	if _, hasStatus := parts["status"]; len(parts) == 0 || len(parts) == 1 && hasStatus {
		l.Warnf(diag.Ignored, f.At, "the input %q reads as a description with no value, not as an object", f.Key).
			Advisef("to send the object, put it under value")
	}
	form.written = parts["value"]
	if form.written.IsNull() {
		form.written = parts["default"]
	}
	form.written.Key = f.Key
	form.required = !parts["required"].IsNull() && parts["required"].Node.Literal == "true"
	name := f.Node.TextOf("type")
	var known bool
	form.inputType, known = parseType(name)
	if !known {
		hint := diag.Suggest(name, slices.Values(typeWords()))
		l.Errorf(diag.InvalidValue, parts["type"].At, "the input %q has the unknown type %q%s", f.Key, name, hint).
			Advisef("write string, integer, float, boolean, json, object or array, or put an object that has a key called type under value")
	}
	return form
}

// readManifestForm is readForm for a manifest, where a type's name alone, such as "string", declares
// an input of that type. A deployment file takes such a name as text.
func (l *loader) readManifestForm(f kit.Field) inputForm {
	if f.Is(document.String) && slices.Contains(typeWords(), f.Node.Text) {
		t, _ := parseType(f.Node.Text)
		return inputForm{inputType: t}
	}
	return l.readForm(f)
}

func (s *scope) evaluateForm(f kit.Field, form inputForm) input {
	in := input{required: form.required, blank: form.written.IsNull()}
	switch {
	case in.blank:
		in.JSON = form.zero
	case !form.written.Is(document.String):
		in.Value = s.evaluate(form.written)
	case form.structured:
		in.Value = s.evaluateJSON(form)
	default:
		in.Value = s.evaluate(form.written)
		if parseTemplate(form.written.Node.Text).hasVariables() {
			in.blank = in.JSON == kit.EmptyString
			in.Value = form.convert(f.Key, in.Value)
		}
	}
	in.At = f.At
	return in
}

// evaluateJSON reads a string that holds JSON. The variables in its strings are expanded after it is
// parsed, so that quotes in their values do no harm.
func (s *scope) evaluateJSON(form inputForm) kit.Value {
	if parsed, ok := parseJSON(form.written, form.written.Node.Text); ok {
		return s.evaluate(parsed)
	}
	v := form.convert(form.written.Key, s.evaluate(form.written))
	if !v.Secret && v.Err != nil {
		s.Errorf(diag.InvalidValue, form.written.At, "%v", v.Err)
		return kit.Value{JSON: kit.EmptyString, Invalid: true}
	}
	return v
}

// namedEntries returns the entries of inputs or annotations. It reports and leaves out an empty key,
// which the server would drop.
func (l *loader) namedEntries(f kit.Field) []kit.Field {
	return slices.DeleteFunc(l.Entries(f), func(entry kit.Field) bool {
		if entry.Key == "" {
			l.Errorf(diag.InvalidValue, entry.At, "%s has an empty key", f.Key).
				Advisef("name it, or remove it")
		}
		return entry.Key == ""
	})
}

// readParameters reads and resolves the inputs of an action, a trigger or a dependency.
func (s *scope) readParameters(keys kit.Section, overrides []kit.Section) values {
	inputs := map[string]input{}
	for _, entry := range s.namedEntries(keys.Get("inputs")) {
		inputs[entry.Key] = s.evaluateForm(entry, s.readManifestForm(entry))
	}
	return s.resolveInputs(inputs, overrides)
}

// readVariables reads the inputs of a package or a project, which also serve as variables. An input
// whose value is empty or zero takes the environment variable of the same name.
func (s *scope) readVariables(f kit.Field) map[string]input {
	inputs := map[string]input{}
	environment := &scope{loader: s.loader}
	for _, entry := range s.namedEntries(f) {
		form := s.readManifestForm(entry)
		in := s.evaluateForm(entry, form)
		own := s.fromEnvironment(entry.Key, entry.At)
		if own.JSON != kit.EmptyString && environment.evaluateForm(entry, form).isZero() || in.required && form.written.IsNull() {
			in.Value = form.convert(entry.Key, own)
			in.blank = own.JSON == kit.EmptyString
			in.At = entry.At
		} else if in.isZero() && in.Source == nil {
			in.Value = in.AsDefaultOf(entry.Key)
		}
		inputs[entry.Key] = in
	}
	return inputs
}

func (in input) isZero() bool {
	return in.blank || in.JSON == kit.EmptyString || in.JSON == "0" || in.JSON == "false"
}

// withParameter lets the command line override an input.
func (s *scope) withParameter(key string, in input) input {
	given, ok := s.In.Parameters[key]
	if !ok || !s.Spend(resource.Cost{Text: len(given)}) {
		return in
	}
	s.overridden[key] = true
	in.Value = kit.Value{JSON: given, At: in.At}
	in.blank = false
	if parsed, ok := parseJSON(kit.Field{Key: "the parameter " + key, At: in.At}, string(given)); ok {
		in.Value = s.evaluate(parsed)
	}
	in.Secret = true
	in.Source = nil // It would hold text from the command line.
	return in
}

// resolveInputs applies the deployment files and then the command line, and checks that required
// inputs have a value.
func (s *scope) resolveInputs(inputs map[string]input, overrides []kit.Section) values {
	for _, override := range overrides {
		for _, entry := range s.namedEntries(override.Get("inputs")) {
			form := s.readForm(entry)
			if declared, ok := inputs[entry.Key]; !ok || !form.written.IsNull() {
				form.required = form.required || declared.required
				inputs[entry.Key] = s.evaluateForm(entry, form)
			}
		}
	}
	resolved := make(values, len(inputs))
	for _, key := range slices.Sorted(maps.Keys(inputs)) {
		in := s.withParameter(key, inputs[key])
		resolved[key] = in.Value
		if in.required && (in.blank || in.JSON == kit.EmptyString) {
			s.reportMissing(key, in.Value)
		}
	}
	return resolved
}

func (l *loader) reportMissing(key string, v kit.Value) {
	switch {
	case v.Invalid, l.IsUnset(v):
	case v.Secret:
		l.DeferErrorf(diag.MissingField, resource.InValue, v.At, "the input %q is required, and comes out empty", key).
			Advisef("give its variable a value")
	default:
		l.DeferErrorf(diag.MissingField, resource.InField, v.At, "the input %q is required, and has no value", key).
			Advisef("give it one here, in the deployment file or with wskdeploy's --param")
	}
}

// checkParameters warns of the parameters on the command line that match no input.
func (l *loader) checkParameters(manifest resource.File) {
	if l.Diagnostics.HasErrors() {
		return // The input may be in a part that could not be read.
	}
	for key := range l.In.Parameters {
		if !l.overridden[key] {
			l.Warnf(diag.Ignored, manifest.At(0), "the parameter %q is ignored, as no input has that name", key).
				Advisef("declare it under inputs, or leave it out")
		}
	}
}
