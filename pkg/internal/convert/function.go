package convert

import (
	"context"
	"strings"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/runtimes"
)

const fieldRuntime = "spec.runtime"

func (c *conversion) convertFunction(ctx context.Context, spec *v1alpha1.FunctionSpec) {
	c.annotateFunction(ctx, spec)
	c.entity.Limits = c.limits(spec.Limits)
	c.entity.Checks = c.checks(spec.Checks)
	if spec.Sequence != nil {
		c.convertSequence(spec)
		return
	}
	c.entity.Parameters = c.parametersAndEnv(ctx, spec.ParameterSpec, spec.EnvSpec)
	exec := &c.entity.Exec
	exec.Main = spec.Main
	exec.Image = strings.TrimSpace(spec.Image)
	if earlier := c.Earlier[c.entity.Name]; earlier != nil {
		c.entity.Origin.Code = earlier.Origin.Code
		exec.Code = earlier.Exec.Code
		exec.Runtime = earlier.Exec.Runtime
		return
	}
	var code sourceCode
	if spec.Code != nil {
		code = c.code(ctx, spec.Code)
	} else if exec.Image == "" && !c.invalid.overlaps("spec.sequence") && !c.invalid.overlaps("spec.image") {
		c.failf(diag.MissingField, fieldCode, "the function has nothing to run").
			Advisef("set spec.code, spec.image or spec.sequence")
	}
	exec.Code = code.Code
	exec.Runtime = c.runtime(normalizeRuntime(spec.Runtime), code)
}

func normalizeRuntime(runtime string) string { return strings.ToLower(strings.TrimSpace(runtime)) }

// runtime returns the declared runtime, else the one that the code's extension implies. It is empty
// after an error.
func (c *conversion) runtime(declared string, code sourceCode) string {
	family := runtimes.Family(code.file)
	switch {
	case c.entity.Exec.Image != "":
		if declared != "" && declared != entity.RuntimeImage {
			c.failf(diag.ConflictingFields, fieldRuntime, "a function runs in an image or in a runtime, not both").
				Advisef("remove spec.runtime or spec.image")
		}
		return entity.RuntimeImage
	case declared == entity.RuntimeImage:
		c.failf(diag.MissingField, fieldRuntime, "the runtime %s needs an image", declared).
			Advisef("set spec.image")
	case declared == entity.RuntimeSequence:
		c.failf(diag.InvalidRuntime, fieldRuntime, "%s is no runtime", declared).
			Advisef("remove spec.runtime, and list the functions in spec.sequence")
	case declared != "":
		return declared
	case c.invalid.overlaps(fieldRuntime) || c.invalid.overlaps("spec.image"):
	case family != "":
		return family + ":default"
	case code.field != "":
		c.failf(diag.InvalidRuntime, code.field, "the runtime cannot be told from %s", code.field).
			Advisef("set spec.runtime, such as nodejs:default")
	}
	return ""
}

func (c *conversion) convertSequence(spec *v1alpha1.FunctionSpec) {
	const field = "spec.sequence"
	c.entity.Exec.Runtime = entity.RuntimeSequence
	if len(spec.Sequence) == 0 {
		c.failf(diag.MissingField, field, "the sequence is empty").
			Advisef("list at least one function")
	}
	for i, component := range spec.Sequence {
		c.entity.Exec.Components = append(c.entity.Exec.Components, c.parseName(indexed(field, i), entity.Function, component))
	}
	runtime := normalizeRuntime(spec.Runtime)
	for _, name := range setFields(
		optionalField{fieldCode, spec.Code != nil},
		optionalField{"spec.image", spec.Image != ""},
		optionalField{fieldRuntime, runtime != "" && runtime != entity.RuntimeSequence},
		optionalField{"spec.main", spec.Main != ""},
		optionalField{"spec.conductor", spec.Conductor},
	) {
		c.failf(diag.ConflictingFields, name, "a sequence runs no code of its own").
			Advisef("remove %s or spec.sequence", name)
	}
	for _, name := range setFields(
		optionalField{"spec.parameters", len(spec.Parameters) > 0},
		optionalField{"spec.parametersFrom", len(spec.ParametersFrom) > 0},
		optionalField{"spec.env", len(spec.Env) > 0},
		optionalField{"spec.envFrom", len(spec.EnvFrom) > 0},
	) {
		c.failf(diag.Ignored, name, "OpenWhisk discards %s of a sequence", name).
			Advisef("move them to its functions or its package")
	}
}
