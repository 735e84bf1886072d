package appbuilder

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

// packagePlaceholder stands for the name and the version in package.json.
const packagePlaceholder = "__APP_PACKAGE__"

// packageDeclaration is what all the units together say about one package.
type packageDeclaration struct {
	at     diag.Position
	inputs values
	// public is the key that publishes the package, if one does.
	public field
	// isVersioned says that each version of the project has another name for the package.
	isVersioned bool
}

// addPackage merges one unit's part of a package into the rest.
func (l *loader) addPackage(name string, f field) {
	key := cmp.Or(name, kit.DefaultPackage)
	if !l.packages.has(key) {
		l.packages.set(key, &packageDeclaration{at: f.At, inputs: values{}})
	}
	pkg := l.packages.byName[key]
	pkg.isVersioned = pkg.isVersioned || f.Key == packagePlaceholder
	if public := l.get(f, "public"); isOn(public) {
		pkg.public = public
	}
	for _, annotation := range []string{entity.AnnotationAdobeAuth, entity.AnnotationWebAuth} {
		l.warnOfStrayAuth(l.get(f, keyAnnotations), annotation, "set it in the annotations of each action")
	}
	if inputs := l.get(f, keyInputs); name == "" && inputs.IsSet() {
		l.Warnf(diag.Ignored, inputs.At, "the default package is no real package, so it cannot have inputs").
			Advisef("set them on its actions, or rename it")
		return
	}
	maps.Copy(pkg.inputs, l.inputs(f))
}

// declarePackage declares a package, after its functions.
func (l *loader) declarePackage(name string, pkg *packageDeclaration) {
	if name == kit.DefaultPackage {
		return
	}
	object := &v1alpha1.Package{}
	b := l.NewResource(object, name, l.root, pkg.at)
	l.put(b, kit.Parameters, pkg.inputs)
	object.Spec.Publish = pkg.public.Node != nil
	b.Locate("spec.publish", pkg.public.At)
	holdsSecrets := func(r resource.Resource) bool {
		function, ok := r.Object.(*v1alpha1.Function)
		return ok && function.Spec.Package == name && hasSecrets(r)
	}
	// The format has no key by which to allow this, so it cannot be refused as it is elsewhere.
	if object.Spec.Publish && (hasSecrets(b.Resource) || slices.ContainsFunc(l.Resources, holdsSecrets)) {
		object.Spec.PublishSecrets = true
		l.Warnf(diag.Exposed, pkg.public.At, "every account can read the inputs of the public package %s, and some come from variables", name).
			Advisef("keep secrets in a private package")
	}
	l.Declare(b)
}

func (l *loader) declareBinding(d declaration) {
	const path = "spec.bind"
	object := &v1alpha1.Package{}
	b := l.NewResource(object, d.Key, l.root, d.At)
	isMap := l.checkKeys(d.field, "location", keyInputs)
	location := l.get(d.field, "location")
	text, ok := l.text(location)
	if _, err := entity.ParseName(entity.Package, text); ok && isMap && (err != nil || !strings.HasPrefix(text, "/")) {
		l.Errorf(diag.InvalidValue, cmp.Or(location.At, d.At), "the location of the dependency %s is no package", d.Key).
			Advisef("write /NAMESPACE/PACKAGE")
		ok = false
	}
	b.Locate(path, location.At)
	if b.Check(path, ok && isMap) {
		object.Spec.Bind = text
	}
	l.put(b, kit.Parameters, l.inputs(d.field))
	l.Declare(b)
}
