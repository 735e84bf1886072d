package wskdeploy

import (
	"context"
	"strings"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

// adobePackage is a placeholder in Adobe's older manifests, which look like wskdeploy's.
const adobePackage = "__APP_PACKAGE__"

// packageReader reads what one package declares.
type packageReader struct {
	*scope
	// name is empty if it is unknown or invalid.
	name      string
	functions []*function
}

func (s *scope) packageName(entry kit.Field) string {
	name, ok := s.textFor(entry.Name(), resource.InName)
	if strings.EqualFold(name, kit.DefaultPackage) {
		return kit.DefaultPackage
	}
	if !ok || !s.CheckName(entry.At, "package", name) {
		return ""
	}
	return name
}

// readPackage adds a package and all that it holds, and returns its name.
func (s *scope) readPackage(ctx context.Context, entry kit.Field) string {
	if entry.Key == adobePackage {
		s.Errorf(diag.Unsupported, entry.At, "the manifest is an Adobe App Builder app's, which is read only as a whole").
			Advisef("call the file manifest.yml, and put the app's package.json beside it")
		return ""
	}
	keys := s.Section(entry, "a package", packageKeys())
	inputs := s.readVariables(keys.Get("inputs"))
	p := &packageReader{scope: s.within(inputs), name: s.packageName(entry)}
	overrides := p.overridesOf(target{kind: entity.Package, name: p.name})
	for _, override := range overrides {
		p.readOverrides(override)
	}
	parameters := p.resolveInputs(inputs, overrides)
	if p.name != kit.DefaultPackage {
		p.addPackage(entry, keys, parameters, overrides)
	}
	for _, dependency := range p.Entries(keys.Get("dependencies")) {
		p.readDependency(ctx, dependency)
	}
	for _, action := range p.Entries(keys.Get("actions")) {
		if ctx.Err() == nil { // Reading an action looks at files, and so may take long.
			p.readAction(action)
		}
	}
	for _, sequence := range p.Entries(keys.Get("sequences")) {
		p.readSequence(sequence)
	}
	p.readAPIs(keys.Get("apis")) // This may turn functions into web functions, so it comes before they are declared.
	for _, f := range p.functions {
		p.addFunction(f)
	}
	for _, trigger := range p.Entries(keys.Get("triggers")) {
		p.readTrigger(trigger)
	}
	for _, rule := range p.Entries(keys.Get("rules")) {
		p.readRule(rule)
	}
	if p.name == kit.DefaultPackage {
		p.checkUnusedInputs(parameters)
	}
	return p.name
}

func (p *packageReader) addPackage(entry kit.Field, keys kit.Section, parameters values, overrides []kit.Section) {
	object := &v1alpha1.Package{}
	d := p.newResource(object, p.name, entry.At)
	spec := &object.Spec
	spec.Version = p.version(d, keys.Get("version"))
	spec.Publish, _ = p.flag(keys.Get("public"))
	d.Locate("spec.publish", keys.Get("public").At)
	spec.PublishSecrets, _ = p.flag(keys.Get("publishSecrets"))
	d.Locate("spec.publishSecrets", keys.Get("publishSecrets").At)
	p.put(d, kit.Parameters, parameters)
	p.put(d, kit.Annotations, p.annotations(entity.AnnotationBinding, keys, overrides...))
	p.Declare(d)
}

// checkUnusedInputs warns of the inputs of the default package that are not used as variables.
func (p *packageReader) checkUnusedInputs(parameters values) {
	for key, parameter := range parameters {
		if v, ok := p.inputs[key]; !ok || !v.used {
			p.Warnf(diag.Ignored, parameter.At, "the input %q reaches no action, as the package default does not exist on the server", key).
				Advisef("move it to the actions that need it")
		}
	}
}

// functionName returns the full name of the function that a name inside the package refers to.
func (p *packageReader) functionName(f kit.Field) (name string, ok bool) {
	name, ok = p.nameText(f, resource.InField)
	if !ok || !p.CheckReference(f, entity.Function, name) {
		return "", false
	}
	if pkg, base, qualified := strings.Cut(name, "/"); qualified && strings.EqualFold(pkg, kit.DefaultPackage) {
		return base, true
	} else if qualified || p.name == kit.DefaultPackage {
		return name, true
	}
	return p.name + "/" + name, p.name != ""
}
