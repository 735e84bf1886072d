package convert

import (
	"cmp"
	"context"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/bundle"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/runtimes"
)

const fieldInstall = fieldCode + ".install"

// installedCode returns code that becomes an archive once its dependencies have been installed.
func (c *conversion) installedCode(ctx context.Context, local bundle.Local, spec *v1alpha1.Code) sourceCode {
	code := sourceCode{file: spec.Path, field: fieldPath}
	if runtimes.NeedsCompiling(spec.Path) {
		code.file = runtimes.Extension("nodejs")
	}
	function, ok := c.resource.Object.(*v1alpha1.Function)
	if !ok || !c.allowsInstall(spec) {
		return code
	}
	family, _ := entity.RuntimeFamily(normalizeRuntime(function.Spec.Runtime))
	family = cmp.Or(family, runtimes.Family(code.file))
	switch {
	case c.entity.Exec.Image != "":
		c.failf(diag.ConflictingFields, fieldInstall, "%s cannot tell what an image needs", fieldInstall).
			Advisef("put the dependencies in the image, or install them with %s", fieldBuild)
		return code
	case family == "": // the missing runtime is reported later
		return code
	case family != "nodejs" && family != "python":
		c.failf(diag.ConflictingFields, fieldInstall, "%s is for Node.js and Python, and the runtime is %s", fieldInstall, family).
			Advisef("install the dependencies with %s", fieldBuild)
		return code
	}
	result, run := c.bundler.PrepareInstall(ctx, local, family, c.entity.Exec.Main)
	code.Result = c.report(result)
	if run != nil {
		result.Code.Build.Run = func(ctx context.Context, server entity.Catalog) (*entity.Code, diag.List) {
			return c.builtCode(run(ctx, c.entity.Exec.Runtime, server))
		}
	}
	return code
}

// allowsInstall reports whether the code's dependencies may be installed, and says why if not.
func (c *conversion) allowsInstall(spec *v1alpha1.Code) bool {
	switch {
	case spec.Build != nil:
		c.failf(diag.ConflictingFields, fieldInstall, "%s does not go with %s", fieldInstall, fieldBuild).
			Advisef("let the build's command install the dependencies, or remove the build")
	case c.Installer == nil && c.Isolate == nil && c.Mode != Offline:
		c.failf(diag.Unsupported, fieldInstall, "dependencies are not installed here, since a package manager runs a repository's commands").
			Advisef("commit what wskctl render prints")
	default:
		return true
	}
	return false
}
