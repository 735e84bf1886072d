package convert

import (
	"context"
	"strings"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/bundle"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

const (
	fieldBuild = fieldCode + ".build"
	fieldRun   = fieldBuild + ".run"
)

// FoldBuilds merges the errors that say that builds are not allowed into one, and likewise those of a failed
// scan. It takes the diagnostics of Convert, where no other has the code diag.Unsupported or diag.BuildFailed.
func FoldBuilds(diags diag.List) diag.List {
	return diags.Fold(func(diagnostic diag.Diagnostic) string {
		if diagnostic.Code == diag.Unsupported || diagnostic.Code == diag.BuildFailed {
			return diagnostic.Summary
		}
		return ""
	})
}

// unbuiltCode returns code that a build will make, or nil after an error.
func (c *conversion) unbuiltCode(ctx context.Context, local bundle.Local, build *v1alpha1.Build) *entity.Code {
	switch {
	case build == nil: // the format has reported why it could not be read
		return nil
	case c.Builder == nil && c.Mode != Offline:
		c.failf(diag.Unsupported, fieldBuild,
			"builds do not run here, since a repository's commands are not trusted and a cluster has no files").
			Advisef("build beforehand, and commit the output or what wskctl render prints")
		return nil
	case strings.TrimSpace(build.Run) == "":
		c.failf(diag.MissingField, fieldRun, "the build has no command").
			Advisef("set %s, or remove %s", fieldRun, fieldBuild)
		return nil
	}
	result, run := c.bundler.Prepare(ctx, local, *build, c.entity.Origin.At(fieldRun))
	c.report(result)
	if run != nil {
		result.Code.Build.Run = func(ctx context.Context, _ entity.Catalog) (*entity.Code, diag.List) {
			return c.builtCode(run(ctx))
		}
	}
	return result.Code
}

// builtCode checks the output of a build. It runs long after Convert has returned, so it collects its
// diagnostics in a conversion of its own.
func (c *conversion) builtCode(result bundle.Result) (*entity.Code, diag.List) {
	later := &conversion{entity: &entity.Entity{Origin: c.entity.Origin}, resource: c.resource}
	later.report(result)
	if result.Code == nil {
		return nil, later.diags
	}
	code := *result.Code
	code.Build = &entity.Build{Built: result.Built}
	return &code, later.diags
}
