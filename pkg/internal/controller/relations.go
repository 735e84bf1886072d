package controller

import (
	"cmp"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/swagger"
)

// Relations says what a resource declares and what it refers to. The cache works
// it out on every event, so it must be cheap. Names that do not parse are left out.
type Relations struct {
	// Connection is the name of the Connection that the resource deploys through. It is empty for a Connection.
	Connection string
	// Name is the entity that the resource declares. It is zero for a Connection and a Project.
	Name entity.Name

	references []entity.Name
	// api is set for an API. Finding its references may mean parsing a Swagger document, so that is left to Needs.
	api *v1alpha1.APISpec
	// reads has the ReadsKey of each Secret, ConfigMap, Flux source and Project that the spec names.
	reads []string
}

// RelationsOf reads the relations from a resource's spec.
func RelationsOf(obj client.Object) Relations {
	var r Relations
	if resource, ok := obj.(EntityObject); ok {
		spec := resource.GetEntitySpec()
		r.Connection = connectionName(spec.ConnectionRef)
		r.Name.Base = cmp.Or(spec.Name, obj.GetName())
	}
	switch obj := obj.(type) {
	case *v1alpha1.Connection:
		r.addRead(&obj.Spec.SecretRef, nil)
	case *v1alpha1.Project:
		r.Connection = connectionName(obj.Spec.ConnectionRef)
		r.addReads(obj.Spec.VariablesFrom)
		if git := obj.Spec.Source.Git; git != nil {
			r.addRead(git.SecretRef, nil)
		}
		r.addRead(obj.Spec.NpmSecretRef, nil)
		for _, dependency := range obj.Spec.DependsOn {
			r.reads = append(r.reads, ReadsKey(KindProject, dependency.Name))
		}
		if flux := obj.Spec.Source.Flux; flux != nil {
			r.reads = append(r.reads, ReadsKey(flux.Kind, flux.Name))
		}
	case *v1alpha1.Package:
		r.addReferences(obj.Spec.Bind)
		r.addReads(obj.Spec.ParametersFrom, obj.Spec.EnvFrom)
	case *v1alpha1.Function:
		r.Name.Package = obj.Spec.Package
		r.addReferences(obj.Spec.Package)
		r.addReferences(obj.Spec.Sequence...)
		r.addReads(obj.Spec.ParametersFrom, obj.Spec.EnvFrom)
		if code := obj.Spec.Code; code != nil {
			r.addRead(code.SecretRef, code.ConfigMapRef)
		}
		if auth := obj.Spec.WebAuth; auth != nil {
			r.addRead(auth.SecretRef, auth.ConfigMapRef)
		}
	case *v1alpha1.Trigger:
		r.addReads(obj.Spec.ParametersFrom)
		if feed := obj.Spec.Feed; feed != nil {
			r.addReferences(feed.Name)
			r.addReads(feed.ParametersFrom)
		}
	case *v1alpha1.Rule:
		r.addReferences(obj.Spec.Trigger, obj.Spec.Function)
	case *v1alpha1.API:
		r.Name = entity.APIName(obj.Spec.BasePath)
		r.api = &obj.Spec
	}
	return r
}

// ConnectionOf returns the key of the Connection that a resource deploys through. For a Connection, that is its own.
func ConnectionOf(obj Object) client.ObjectKey {
	return client.ObjectKey{Namespace: obj.GetNamespace(), Name: cmp.Or(RelationsOf(obj).Connection, obj.GetName())}
}

// Needs lists the entities that the resource refers to. With a function comes its package, which may be a binding.
func (r Relations) Needs() []entity.Name {
	if r.api != nil {
		r.references = swagger.Functions(r.api)
	}
	var all []entity.Name
	for _, name := range r.references {
		all = append(all, name)
		if name.Package != "" {
			all = append(all, name.Parent())
		}
	}
	return all
}

func connectionName(ref *v1alpha1.LocalReference) string {
	if ref == nil {
		return v1alpha1.DefaultConnection
	}
	return ref.Name
}

func (r *Relations) addReferences(references ...string) {
	for _, text := range references {
		if name, err := entity.ParseName(entity.Function, text); err == nil {
			r.references = append(r.references, name)
		}
	}
}

func (r *Relations) addReads(lists ...[]v1alpha1.ValueSource) {
	for _, source := range slices.Concat(lists...) {
		r.addRead(source.SecretRef, source.ConfigMapRef)
	}
}

func (r *Relations) addRead(secret, configMap *v1alpha1.LocalReference) {
	if secret != nil {
		r.reads = append(r.reads, ReadsKey(convert.Secret, secret.Name))
	}
	if configMap != nil {
		r.reads = append(r.reads, ReadsKey(convert.ConfigMap, configMap.Name))
	}
}
