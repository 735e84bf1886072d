// Package render rewrites a project as resources that a cluster accepts, and from which the operator
// makes the same entities as a deploy would. It resolves no reference, and gives the same output for
// the same input.
package render

import (
	"context"
	"maps"
	"net/url"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/project"
)

// These options of the front end appear in render's remedies.
const (
	// OptionArtifacts names the directory that artifacts are saved in.
	OptionArtifacts diag.Option = "artifacts"
	// OptionArtifactsURL is that directory together with Options.URLBase.
	OptionArtifactsURL diag.Option = "artifacts-url"
)

// Options says how to render.
type Options struct {
	// Project is the name that every resource is labelled with.
	Project string
	// URLBase is where the artifacts will be served. Without it there are none,
	// and code that no resource can hold is an error.
	URLBase *url.URL
}

// Output is a rendered project. After an error it holds only Diagnostics.
type Output struct {
	// YAML holds the resources: ConfigMaps, then packages, functions, triggers, rules and APIs.
	YAML []byte
	// Artifacts are the files that the resources expect under URLBase.
	Artifacts []Artifact
	// Diagnostics includes a note for each Secret and ConfigMap that the cluster must have already.
	Diagnostics diag.List
}

// object is a resource of the output.
type object struct {
	kind string
	meta metav1.Object
	at   diag.Position
}

type renderer struct {
	Options
	configMaps []resource.SecretOrConfigMap
	objects    []object
	artifacts  []Artifact
	needs      needs
	diags      diag.List
}

// Render takes a project that was loaded for rendering, without errors, and then built.
func Render(ctx context.Context, p *project.Project, o Options) Output {
	r := &renderer{Options: o, configMaps: p.ConfigMaps, needs: needs{}}
	if o.Project == "" || len(validation.IsValidLabelValue(o.Project)) > 0 {
		r.diags.Errorf(diag.InvalidName, diag.Position{}, "the project's name %q cannot be a label", o.Project).
			Offer("choose a name of up to 63 letters and digits, and - _ . between them,", diag.OptionName)
		return Output{Diagnostics: r.diags}
	}
	for _, d := range p.Declarations {
		r.addEntity(ctx, d)
	}
	r.addConfigMaps(p.ConfigMaps)
	r.noteNeeds()
	text := r.encode()
	if r.diags.HasErrors() {
		return Output{Diagnostics: r.diags}
	}
	return Output{YAML: text, Artifacts: r.artifacts, Diagnostics: r.diags}
}

func (r *renderer) addEntity(ctx context.Context, d project.Declaration) {
	e := d.Entity
	kind := metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: string(e.Kind)}
	meta := r.metadata(d.Object, e.Origin.Position)
	if len(d.ObjectsFrom)+len(d.AnnotationsFrom) > 0 {
		r.diags.Errorf(diag.NotRenderable, e.Origin.Position,
			"%s takes annotations or a whole object from a Secret or a ConfigMap, which no reference of ours can express", e).
			Advisef("refer to single parameters, or deploy the directory as a Project")
	}
	variables := variables{r, d, maps.Clone(d.Interpolated)}
	defer variables.reportUnplaced()
	var rendered metav1.Object
	switch declared := d.Object.(type) {
	case *v1alpha1.Package:
		p := &v1alpha1.Package{TypeMeta: kind, ObjectMeta: meta, Spec: declared.Spec}
		setIdentity(p, &p.Spec.EntitySpec, e)
		variables.addSources("spec.parameters", &p.Spec.ParametersFrom)
		variables.addSources("spec.env", &p.Spec.EnvFrom)
		rendered = p
	case *v1alpha1.Function:
		f := &v1alpha1.Function{TypeMeta: kind, ObjectMeta: meta, Spec: declared.Spec}
		setIdentity(f, &f.Spec.EntitySpec, e)
		variables.addSources("spec.parameters", &f.Spec.ParametersFrom)
		variables.addSources("spec.env", &f.Spec.EnvFrom)
		stateAPIKey(&f.Spec, e)
		variables.addWebAuth(&f.Spec)
		r.needs.add(e, otherReferences(&f.Spec))
		r.placeCode(ctx, f, e)
		rendered = f
	case *v1alpha1.Trigger:
		t := &v1alpha1.Trigger{TypeMeta: kind, ObjectMeta: meta, Spec: declared.Spec}
		setIdentity(t, &t.Spec.EntitySpec, e)
		variables.addSources("spec.parameters", &t.Spec.ParametersFrom)
		if t.Spec.Feed != nil {
			t.Spec.Feed = new(*t.Spec.Feed)
			variables.addSources("spec.feed.parameters", &t.Spec.Feed.ParametersFrom)
		}
		rendered = t
	case *v1alpha1.Rule:
		rule := &v1alpha1.Rule{TypeMeta: kind, ObjectMeta: meta, Spec: declared.Spec}
		setIdentity(rule, &rule.Spec.EntitySpec, e)
		rendered = rule
	case *v1alpha1.API:
		api := &v1alpha1.API{TypeMeta: kind, ObjectMeta: meta, Spec: declared.Spec}
		setAPIIdentity(api, e)
		rendered = api
	default:
		r.diags.Errorf(diag.NotRenderable, e.Origin.Position, "%s cannot be rendered", e).
			Advisef("deploy it with the command line")
		return
	}
	if password := e.Annotations[entity.AnnotationWebAuth]; password.Secret && password.JSON != "" {
		r.diags.Warnf(diag.NotRenderable, e.Origin.At("spec.webAuth"), "the password of %s is in the output, as it is in the manifest", e).
			Advisef("use webAuth with a secretRef")
	}
	r.objects = append(r.objects, object{kind.Kind, rendered, e.Origin.Position})
}

// stateAPIKey gives the key to a function whose format leaves that to the server. A resource cannot, and
// would withhold the key, which Adobe's libraries need.
func stateAPIKey(spec *v1alpha1.FunctionSpec, e *entity.Entity) {
	if _, stated := e.Annotations[entity.AnnotationAPIKey]; !stated && !e.IsSequence() {
		annotations := v1alpha1.Values{entity.AnnotationAPIKey: []byte(entity.Bool(true))}
		maps.Copy(annotations, spec.Annotations)
		spec.Annotations = annotations
	}
}

func (r *renderer) addConfigMap(c *configMap, at diag.Position) {
	r.objects = append(r.objects, object{convert.ConfigMap, c, at})
}
