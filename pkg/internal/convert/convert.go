// Package convert turns resources into entities: it checks each one, resolves its references and
// attaches its code. Checks that involve several entities, or the server, are left to its callers.
package convert

import (
	"context"
	"fmt"
	"io/fs"

	"golang.org/x/sync/errgroup"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/bundle"
	"github.com/wskctl/wskctl/pkg/internal/bundle/esbuild"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

const (
	// maxErrors bounds the errors that are reported for one resource.
	maxErrors = 200
	// parallelism bounds the resources whose code is read or downloaded at once.
	parallelism = 8
)

// Mode says which parts of a resource are read, and so what may be missing.
type Mode int

const (
	// Full resolves references, and digests and downloads code.
	Full Mode = iota
	// Offline resolves no reference and downloads nothing. Local files are still digested.
	Offline
	// NamesOnly reads only the kind, the name, the deletion policy and the feed's name.
	NamesOnly
	// ForRender is for resources that are about to be rewritten for a cluster. It is like Offline, but
	// downloads the code that has no checksum, and does not warn of names that Kubernetes would
	// refuse.
	ForRender
)

// Options says what a Converter has access to. A resource that needs something that is nil gets an
// error.
type Options struct {
	Mode Mode
	// Resolver reads Secrets and ConfigMaps.
	Resolver Resolver
	// Fetcher downloads code.url.
	Fetcher bundle.Fetcher
	// Builder runs code.build, once an entity's Build.Run is called.
	Builder bundle.Builder
	// Installer carries out code.install at the same time.
	Installer bundle.Installer
	// FS holds the files of code.path.
	FS fs.FS
	// WorkDir is the path in FS that messages name files relative to.
	WorkDir string
	// IsSecret reports whether a file in FS holds secrets, and so must never be uploaded.
	IsSecret func(ctx context.Context, file string) bool
	// Trusted allows code to be parsed in this process. Without it, code is bundled only through Isolate.
	Trusted bool
	Isolate bundle.Isolator
	// KeepSecrets leaves a secret that is not at hand without a value, for the plan to take from the server.
	KeepSecrets bool
	// Earlier has functions of an earlier load, whose code is kept in place of reading it again.
	Earlier map[entity.Name]*entity.Entity
	// These are passed on to bundle.Options.
	Root     string
	Progress bundle.Progress
}

// Converter converts the resources of one load. It is safe for concurrent use.
type Converter struct {
	Options
	bundler *bundle.Bundler
	scripts esbuild.ScriptParser
}

// New returns a Converter. Close it once its entities' code is no longer needed.
func New(o Options) *Converter {
	bundler := bundle.New(bundle.Options{
		FS: o.FS, WorkDir: o.WorkDir, IsSecret: o.IsSecret, Fetcher: o.Fetcher, Builder: o.Builder, Installer: o.Installer,
		Isolate: o.Isolate, Root: o.Root, Progress: o.Progress,
	})
	return &Converter{Options: o, bundler: bundler}
}

// Close removes the code that was downloaded.
func (c *Converter) Close() error { return c.bundler.Close() }

// Convert returns a resource's entity and the diagnostics about it. After an error the entity is
// Incomplete, or nil if even its name is unusable.
func (c *Converter) Convert(ctx context.Context, r resource.Resource) (*entity.Entity, diag.List) {
	lone := c.readLoneFile(ctx, r)
	c.scan(ctx, []*loneFile{lone})
	return c.convert(ctx, r, lone)
}

// ConvertAll is Convert for each of the resources, which it converts concurrently. Once ctx has ended,
// it skips those that are left.
func (c *Converter) ConvertAll(ctx context.Context, resources []resource.Resource) ([]*entity.Entity, []diag.List) {
	entities := make([]*entity.Entity, len(resources))
	diags := make([]diag.List, len(resources))
	scripts := make([]*loneFile, len(resources))
	forEach(ctx, len(resources), func(i int) {
		lone := c.readLoneFile(ctx, resources[i])
		if lone != nil && lone.script != nil {
			scripts[i] = lone
			return
		}
		entities[i], diags[i] = c.convert(ctx, resources[i], lone)
	})
	if c.scan(ctx, scripts) {
		forEach(ctx, len(resources), func(i int) {
			if scripts[i] != nil {
				entities[i], diags[i] = c.convert(ctx, resources[i], scripts[i])
			}
		})
	}
	return entities, diags
}

// forEach calls a function with each index below n, a few at a time.
func forEach(ctx context.Context, n int, visit func(i int)) {
	var group errgroup.Group
	group.SetLimit(parallelism)
	for i := range n {
		group.Go(func() error {
			if ctx.Err() == nil {
				visit(i)
			}
			return nil
		})
	}
	_ = group.Wait() // Failures are reported as diagnostics.
}

func (c *Converter) convert(ctx context.Context, r resource.Resource, lone *loneFile) (*entity.Entity, diag.List) {
	job := &conversion{
		lone:      lone,
		Converter: c,
		resource:  r,
		spec:      EntitySpec(r),
		invalid:   newInvalidFields(r.InvalidFields),
		entity:    &entity.Entity{Origin: r.Origin, Adopt: r.Adopt, WebDomain: r.WebDomain, Unsupported: r.Unsupported != nil},
	}
	job.entity.Incomplete = len(r.InvalidFields) > 0 || c.Mode == NamesOnly || job.entity.Unsupported
	job.run(ctx)
	job.entity.Exec.FallbackFamily = r.FallbackFamily
	if job.entity.Feed != nil {
		job.entity.Feed.Replaces = r.FeedReplaces
	}
	if job.entity.Name.IsZero() {
		return nil, job.diags
	}
	return job.entity, job.diags
}

// conversion is the state of converting one resource.
type conversion struct {
	*Converter
	resource      resource.Resource
	spec          *v1alpha1.EntitySpec
	invalid       invalidFields
	entity        *entity.Entity
	diags         diag.List
	tooManyErrors bool
	// lone is nil unless the code is one file for Node.js.
	lone *loneFile
}

// run reads what every mode needs, and then the rest of the resource if this mode needs it.
func (c *conversion) run(ctx context.Context) {
	var convertSpec func()
	switch object := c.resource.Object.(type) {
	case *v1alpha1.Package:
		c.identify(entity.Package, "")
		convertSpec = func() { c.convertPackage(ctx, &object.Spec) }
	case *v1alpha1.Function:
		c.identify(entity.Function, object.Spec.Package)
		convertSpec = func() { c.convertFunction(ctx, &object.Spec) }
	case *v1alpha1.Trigger:
		c.identify(entity.Trigger, "")
		c.identifyFeed(object.Spec.Feed)
		convertSpec = func() { c.convertTrigger(ctx, &object.Spec) }
	case *v1alpha1.Rule:
		c.identify(entity.Rule, "")
		convertSpec = func() { c.convertRule(&object.Spec) }
	case *v1alpha1.API:
		c.identifyAPI(object.Spec.BasePath)
		convertSpec = func() { c.convertAPI(object) }
	default:
		c.failf(diag.InvalidValue, "kind", "%T is no OpenWhisk entity", object).
			Advisef("use a Package, Function, Trigger, Rule or API")
		return
	}
	if c.Mode != NamesOnly && !c.entity.Unsupported {
		c.convertCommonFields(ctx)
		convertSpec()
	}
}

// EntitySpec returns the fields that all kinds of resource have. They are empty for any other object.
func EntitySpec(r resource.Resource) *v1alpha1.EntitySpec {
	if object, ok := r.Object.(interface{ GetEntitySpec() *v1alpha1.EntitySpec }); ok {
		return object.GetEntitySpec()
	}
	return &v1alpha1.EntitySpec{}
}

// failf reports an error at a field. It drops the error if the format has already reported one for
// that field, since this one may be a mere consequence.
func (c *conversion) failf(code diag.Code, field, format string, args ...any) *diag.Diagnostic {
	c.entity.Incomplete = true
	if c.tooManyErrors || c.invalid.overlaps(field) {
		return &diag.Diagnostic{}
	}
	if len(c.diags) >= maxErrors {
		c.tooManyErrors = true
		c.diags.Errorf(diag.TooLarge, c.entity.Origin.Position, "the resource may have more errors than are shown").
			Advisef("correct these first")
	}
	return c.diags.Errorf(code, c.entity.Origin.At(field), format, args...)
}

func indexed(field string, index int) string { return fmt.Sprintf("%s[%d]", field, index) }

// optionalField says whether an optional field is set.
type optionalField struct {
	field string
	set   bool
}

// setFields returns the fields that are set.
func setFields(fields ...optionalField) []string {
	var set []string
	for _, p := range fields {
		if p.set {
			set = append(set, p.field)
		}
	}
	return set
}
