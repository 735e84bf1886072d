package appbuilder

import (
	"fmt"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
)

// declarations holds things by name, in the order in which the names first appear.
type declarations[T any] struct {
	names  []string
	byName map[string]T
}

func (d *declarations[T]) set(name string, value T) {
	if d.byName == nil {
		d.byName = map[string]T{}
	}
	if !d.has(name) {
		d.names = append(d.names, name)
	}
	d.byName[name] = value
}

func (d *declarations[T]) has(name string) bool {
	_, ok := d.byName[name]
	return ok
}

func (d *declarations[T]) all(yield func(string, T) bool) {
	for _, name := range d.names {
		if !yield(name, d.byName[name]) {
			return
		}
	}
}

// declaration is an entry in one of a package's maps, such as an action or a trigger.
type declaration struct {
	field

	unit *unit
	// pkg is the name under which the package is deployed. It is empty for the default package.
	pkg        string
	isSequence bool
}

// collect gathers the declarations of all the units.
func (l *loader) collect() {
	for _, u := range l.units {
		l.checkKeys(u.manifest, "packages")
		for _, pkg := range l.entries(l.get(u.manifest, "packages")) {
			l.collectPackage(u, pkg)
		}
	}
}

func (l *loader) collectPackage(u *unit, pkg field) {
	name := l.packageName(pkg.Key)
	if pkg.Key != kit.DefaultPackage && !l.CheckName(pkg.At, "package", name) {
		return
	}
	l.checkKeys(pkg, "actions", "sequences", "triggers", "rules", "apis", "dependencies", keyInputs, keyAnnotations)
	l.addPackage(name, pkg)
	each := func(key string, add func(declaration)) {
		for _, entry := range l.entries(l.get(pkg, key)) {
			add(declaration{field: entry, unit: u, pkg: name, isSequence: key == "sequences"})
		}
	}
	each("actions", l.addFunction)
	each("sequences", l.addFunction)
	each("dependencies", func(d declaration) { l.replace(&l.bindings, "dependency", d.Key, d) })
	each("triggers", func(d declaration) { l.replace(&l.triggers, "trigger", d.Key, d) })
	each("rules", func(d declaration) { l.replace(&l.rules, "rule", d.Key, d) })
	each("apis", l.addRoutes)
}

func (l *loader) addFunction(d declaration) {
	name := kit.Qualify(d.pkg, d.Key)
	switch earlier, repeated := l.functions.byName[name]; {
	case !repeated:
	case earlier.unit == d.unit && earlier.isSequence != d.isSequence:
		l.Errorf(diag.Duplicate, d.At, "%s is both an action and a sequence, here and at %s", name, earlier.At).
			Advisef("rename one")
		return
	case l.requiresAdobeAuth(earlier) && !l.requiresAdobeAuth(d):
		l.Errorf(diag.Exposed, d.At, "%s has %s at %s, and this declaration would replace it with one that has not",
			name, entity.AnnotationAdobeAuth, earlier.At).
			Advisef("make them agree, or rename one")
		return
	}
	l.replace(&l.functions, "action", name, d)
}

// replace records a declaration. aio writes each in turn, so the last one of a name counts.
func (l *loader) replace(all *declarations[declaration], noun, name string, d declaration) {
	if !l.CheckName(d.At, noun, d.Key) {
		return
	}
	if earlier, repeated := all.byName[name]; repeated && contents(earlier.Node) != contents(d.Node) {
		l.Warnf(diag.Duplicate, earlier.At, "the %s %s is declared again at %s, and only that counts", noun, name, d.At).
			Advisef("remove or rename one")
	}
	all.set(name, d)
}

// contents returns a text that is the same for two values that are written alike.
func contents(root *document.Node) string {
	var text []byte
	for node := range root.Walk {
		text = fmt.Appendf(text, "%q", node.Text)
		for _, entry := range node.Fields {
			text = fmt.Appendf(text, "%q:", entry.Key)
		}
	}
	return string(text)
}

// declareAll turns the declarations into resources.
func (l *loader) declareAll() {
	for _, d := range l.functions.all {
		if d.isSequence {
			l.declareSequence(d)
		} else {
			l.declareAction(d)
		}
	}
	for name, pkg := range l.packages.all {
		l.declarePackage(name, pkg)
	}
	for _, d := range l.bindings.all {
		l.declareBinding(d)
	}
	for _, d := range l.triggers.all {
		l.declareTrigger(d)
	}
	for _, d := range l.rules.all {
		l.declareRule(d)
	}
	for _, a := range l.apis.all {
		l.Declare(a.Builder)
	}
}
