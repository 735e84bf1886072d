package wskdeploy

import (
	"fmt"
	"unicode/utf8"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
)

// scope looks variables up in the environment, then in the inputs of the package, and then in those of
// the project.
type scope struct {
	*loader
	manifest *manifestFile
	inputs   map[string]*variable
	outer    *scope
}

// variable is an input of a package or a project.
type variable struct {
	kit.Value

	used bool
}

// within returns the scope inside a package or a project that has these inputs.
func (s *scope) within(inputs map[string]input) *scope {
	inner := &scope{s.loader, s.manifest, map[string]*variable{}, s}
	for key, in := range inputs {
		inner.inputs[key] = &variable{Value: s.withParameter(key, in).Value}
	}
	return inner
}

func (s *scope) fromInputs(name string) (kit.Value, bool) {
	for ; s != nil; s = s.outer {
		if v, ok := s.inputs[name]; ok {
			v.used = true
			return v.Value, true
		}
	}
	return kit.Value{}, false
}

// fromEnvironment returns the value of an environment variable.
func (l *loader) fromEnvironment(name string, at diag.Position) kit.Value {
	text, set := l.In.Variable(name)
	v := kit.Variable(name, text, set, at)
	if !utf8.ValidString(text) {
		v.Err = diag.Advise(fmt.Errorf("the variable %s is not UTF-8 text", name), "store it in base64, and decode it in the function")
	}
	return v
}

// lookup is the scope's kit.Lookup.
func (s *scope) lookup(name string, at diag.Position) kit.Value {
	v := s.fromEnvironment(name, at)
	if v.JSON == kit.EmptyString {
		if declared, ok := s.fromInputs(name); ok {
			return declared.AsDefaultOf(name)
		}
	}
	return v
}

// expand expands the variables in a field's text.
func (s *scope) expand(f kit.Field) kit.Value {
	t := parseTemplate(f.Node.Text)
	if t.stray {
		s.Warnf(diag.Ignored, f.At, "%s has a ${ that starts no variable, and stays as it is", f.Key).
			Advisef("write ${NAME} or ${NAME:-default}, or $${ for the text ${")
	}
	for _, name := range t.escaped {
		if _, set := s.In.Variable(name); set {
			s.Warnf(diag.Ignored, f.At, "$$%s is the text $%s, where wskdeploy took a dollar sign and the variable", name, name).
				Advisef("for that, write $$${%s}", name)
		}
	}
	return s.Expand(s.lookup, f.At, t.parts...)
}
