package project

import (
	"cmp"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

// check reports what only the project as a whole can show. The entities are in the order of the set's resources.
func (p *Project) check(set resource.Set, entities []*entity.Entity, o Options) {
	if o.KeepSecrets {
		set.Unset = withoutKeptVariables(set)
	}
	p.checkUnset(set.Unset, o)
	for _, deferred := range set.DeferredErrors {
		if needs(o.Mode, deferred.Use) {
			p.diags = append(p.diags, deferred.Diagnostic)
		}
	}
	p.readName(set)
	p.checkConnections(set.Resources)
	if o.Mode == convert.NamesOnly {
		return
	}
	p.diags = append(p.diags, set.CodeDiagnostics...)
	p.checkBuilds(set.Resources)
	p.checkSupport(set.Resources, entities, o)
	if len(p.entities) == 0 {
		p.diags = append(p.diags, set.Unsupported...)
	}
	if o.Mode == convert.Offline {
		p.checkKubernetesNames(set.Resources)
	}
}

// setEntities stores the entities in order. Of several with one name it keeps the first, and reports the
// others.
func (p *Project) setEntities(entities []*entity.Entity) {
	byName := make(map[entity.Name]*entity.Entity, len(entities))
	for _, e := range entities {
		if e == nil {
			continue
		}
		switch first, taken := byName[e.Name]; {
		case !taken:
			byName[e.Name] = e
			p.entities = append(p.entities, e)
		case first.Kind == e.Kind:
			p.diags.Errorf(diag.Duplicate, namePosition(e), "%s is also declared at %s", e, namePosition(first)).
				Advisef("rename or remove one")
		default:
			p.diags.Errorf(diag.Duplicate, namePosition(e),
				"%s has the name of %s at %s, and OpenWhisk has one name space for all kinds", e, first, namePosition(first)).
				Advisef("rename one")
		}
	}
	kinds := entity.Kinds()
	slices.SortFunc(p.entities, func(a, b *entity.Entity) int {
		return cmp.Or(cmp.Compare(slices.Index(kinds, a.Kind), slices.Index(kinds, b.Kind)), a.Name.Compare(b.Name))
	})
}

func namePosition(e *entity.Entity) diag.Position {
	if e.Kind == entity.API {
		return e.Origin.At("spec.basePath")
	}
	if _, ok := e.Origin.Lines["spec.name"]; ok {
		return e.Origin.At("spec.name")
	}
	return e.Origin.At("metadata.name")
}

// readName sets the project's name, and reports manifests that disagree about it.
func (p *Project) readName(set resource.Set) {
	var firstAt diag.Position
	reported := map[string]bool{}
	for _, stated := range set.ProjectNames {
		switch {
		case stated.Name == "":
			p.diags.Errorf(diag.ProjectName, stated.Position, "the label %s is empty", v1alpha1.ProjectLabel).
				Advisef("give it the project's name, or remove it")
		case p.Name == "":
			p.Name = stated.Name
			firstAt = stated.Position
		case stated.Name != p.Name && !reported[stated.Name]:
			reported[stated.Name] = true
			p.diags.Errorf(diag.ProjectName, stated.Position, "the project is called %q here, but %q at %s", stated.Name, p.Name, firstAt).
				Advisef("use one name, or deploy the projects separately")
		}
	}
}

// checkSupport reports the entities that need another platform's service.
func (p *Project) checkSupport(resources []resource.Resource, entities []*entity.Entity, o Options) {
	for i, e := range entities {
		reason := resources[i].Unsupported
		switch {
		case e == nil || reason == nil:
		case o.SkipUnsupported:
			p.diags.Warnf(diag.Unsupported, e.Origin.Position, "left out %s: %v", e, reason)
		default:
			p.diags.Errorf(diag.Unsupported, e.Origin.Position, "%s cannot be deployed: %v", e, reason).
				Offer("deploy the rest", diag.OptionSkipUnsupported)
		}
	}
}

// checkConnections refuses resources that a cluster would send to different
// servers, since one run has one target.
func (p *Project) checkConnections(resources []resource.Resource) {
	const field = "spec.connectionRef"
	var first string
	var firstAt diag.Position
	reported := map[string]bool{}
	for _, r := range resources {
		name := "default"
		if ref := convert.EntitySpec(r).ConnectionRef; ref != nil && ref.Name != "" {
			name = ref.Name
		}
		switch {
		case first == "":
			first = name
			firstAt = r.Origin.At(field)
		case name != first && !reported[name]:
			reported[name] = true
			p.diags.Errorf(diag.InvalidValue, r.Origin.At(field),
				"the connection is %q here, but %q at %s, and one run has one target", name, first, firstAt).
				Advisef("use one connectionRef, or deploy them separately")
		}
	}
}

// checkKubernetesNames warns of names that work on the command line, but would not in a cluster.
func (p *Project) checkKubernetesNames(resources []resource.Resource) {
	type identity struct {
		kind            reflect.Type
		namespace, name string
	}
	failed := map[diag.Position]bool{}
	for _, diagnostic := range p.diags.Errors() {
		failed[diagnostic.Position] = true
	}
	seen := make(map[identity]diag.Position, len(resources))
	for _, r := range resources {
		id := identity{reflect.TypeOf(r.Object), r.Object.GetNamespace(), r.Object.GetName()}
		at := r.Origin.At("metadata.name")
		switch first, repeated := seen[id]; {
		case id.name == "" || failed[at]:
		case r.Format != "": // render chooses the names of other formats' resources
		case len(validation.IsDNS1123Subdomain(id.name)) > 0:
			p.diags.Warnf(diag.InvalidName, at, "Kubernetes would refuse the metadata.name %q", id.name).
				Advisef("use lower-case letters, digits, - and . there, and keep this name in spec.name")
		case repeated:
			p.diags.Warnf(diag.Duplicate, at,
				"the metadata.name %q is also used at %s, and in a cluster one would replace the other", id.name, first).
				Advisef("make it unique, and keep this name in spec.name")
		default:
			seen[id] = at
		}
	}
}
