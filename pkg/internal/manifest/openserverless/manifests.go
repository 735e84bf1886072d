package openserverless

import (
	"context"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/layout"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/manifest/wskdeploy"
)

// identity is the same for all declarations of one entity.
func identity(kind entity.Kind, name string) string { return string(kind) + " " + name }

// identify returns a resource's identity, or "" for an API. A wskdeploy manifest puts an entity's name
// in its metadata.
func identify(r resource.Resource) string {
	switch object := r.Object.(type) {
	case *v1alpha1.Package:
		return identity(entity.Package, object.Name)
	case *v1alpha1.Function:
		return identity(entity.Function, kit.Qualify(object.Spec.Package, object.Name))
	case *v1alpha1.Trigger:
		return identity(entity.Trigger, object.Name)
	case *v1alpha1.Rule:
		return identity(entity.Rule, object.Name)
	}
	return ""
}

func (r *reader) manifestPaths() []string {
	var files []string
	for _, entry := range append(r.List(layout.Directory).Visible(), r.Sources()...) {
		if !entry.IsDir && r.settings.Manifests.match(entry.Path) {
			files = append(files, entry.Path)
		}
	}
	slices.SortStableFunc(files, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return files
}

// readManifests reads the project's wskdeploy manifests one at a time and in order, so that a later one wins.
func (r *reader) readManifests(ctx context.Context) {

	for _, name := range r.manifestPaths() {
		file, ok := r.ReadFile(r.Path(name))
		if !ok {
			continue
		}
		if !kit.Mentions(file.Text, "packages:") {
			r.skipManifest(name, file.Text)
			continue
		}
		found := wskdeploy.Format().Load(ctx, r.In, resource.Directory{Files: []resource.File{file}})
		found.ProjectNames = nil // Each manifest may name a project of its own, and none of those is the directory's.
		for i, declared := range found.Resources {
			found.Resources[i] = r.replaceArchive(declared)
		}
		found.Resources = slices.DeleteFunc(found.Resources, r.postpone)
		r.Add(found)
	}
}

// skipManifest reports a file without packages. If it holds no other data either, it is a damaged
// manifest, whose settings would be lost.
func (r *reader) skipManifest(name string, text []byte) {
	for doc := range document.Parse(text) {
		if doc.Err != nil || doc.Root.Is(document.Map, document.List) {
			r.Notef(diag.SkippedFile, r.At(name, 0), "skipped, as it has no packages")
			if doc.Err != nil {
				r.AddUnread(r.At(name, doc.Err.Line), "the file is not valid YAML").
					Advisef("restore it, or remove it")
			}
			return
		}
	}
	r.Errorf(diag.Unreadable, r.At(name, 1), "the manifest declares nothing, so what it set would be lost").
		Advisef("restore it, or remove it")
}

// postpone keeps a manifest's resource until the directories are read, and reports whether it did. A
// resource without a name is not kept.
func (r *reader) postpone(declared resource.Resource) (kept bool) {
	id := identify(declared)
	earlier := r.fromManifests[id]
	if id == "" || declared.Object.GetName() == "" || earlier != nil && earlier.Origin.File == declared.Origin.File {
		return false // Package project reports a duplicate within one file.
	}
	r.fromManifests[id] = &kit.Builder{Resource: declared}
	if earlier != nil {
		inherit(r.fromManifests[id], earlier)
	}
	return true
}

// inherit gives a package the values that it does not set itself. A manifest names its package in
// order to add to it, and does not mean to empty it. Other kinds of entity inherit nothing.
func inherit(later, earlier *kit.Builder) {
	to, isPackage := later.Object.(*v1alpha1.Package)
	from, wasPackage := earlier.Object.(*v1alpha1.Package)
	if !isPackage || !wasPackage {
		return
	}
	inheritValues(later, earlier, kit.Parameters, to.Spec.Parameters, from.Spec.Parameters)
	inheritValues(later, earlier, kit.Annotations, to.Spec.Annotations, from.Spec.Annotations)
	if _, stated := later.Origin.Lines["spec.publish"]; !stated && from.Spec.Publish {
		to.Spec.Publish = true
		later.Locate("spec.publish", earlier.Origin.At("spec.publish"))
	}
	to.Spec.PublishSecrets = to.Spec.PublishSecrets || from.Spec.PublishSecrets
	later.Invalidate(earlier.InvalidFields...)
}

func inheritValues(later, earlier *kit.Builder, field string, to, from v1alpha1.Values) {
	put := func(key string, value kit.Value) {
		_, hasSecret := later.Interpolated[field+"."+key]
		if _, hasLiteral := to[key]; !hasSecret && !hasLiteral {
			value.At = earlier.Origin.At(field + "." + key)
			later.Put(field, key, value)
		}
	}
	for key, literal := range from {
		put(key, kit.Value{JSON: entity.JSON(literal)})
	}
	for path, secret := range earlier.Interpolated {
		if key, ok := strings.CutPrefix(path, field+"."); ok {
			put(key, kit.Value{JSON: secret.JSON, Variable: secret.Variable, Parsed: secret.Parsed, Source: secret.Source, Secret: true})
		}
	}
}
