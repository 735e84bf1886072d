package convert

import (
	"context"
	"slices"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/bundle/esbuild"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/runtimes"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

// scriptCheck looks at a lone file for Node.js that is sent as it is.
type scriptCheck struct {
	parse func() esbuild.Script
	// name is the file's in messages, and at is where the manifest names it.
	name string
	at   diag.Position
	// isOurs says that the manifest is in wskctl's own format, which has the field bundle.
	isOurs bool
	// trustsRuntime says that the user has turned bundling off, and so vouches for the runtime's packages.
	trustsRuntime bool
	// obstacles are the errors that kept the file from being bundled.
	obstacles diag.List
}

// withScriptCheck returns code that is parsed when it is about to be sent, and not before.
func (c *conversion) withScriptCheck(code *entity.Code, spec *v1alpha1.Code, obstacles diag.List) *entity.Code {
	if code == nil || code.Binary || !c.Trusted && len(obstacles) == 0 {
		return code
	}
	check := scriptCheck{
		at: c.entity.Origin.At(fieldPath), obstacles: obstacles,
		name:          tree.Tree{WorkDir: c.WorkDir}.Name(c.entity.Origin.Code),
		isOurs:        c.resource.Format == "",
		trustsRuntime: spec.Bundle != nil,
	}
	checked := *code // Functions may share the code.
	if c.Trusted {
		// A large script has no Text. A tool made it, and parsing it would take longer than sending it.
		check.parse = c.scripts.Add(check.name, code.Text)
		checked.Check = check.run
	} else { // It must not be parsed in this process.
		checked.Check = func(context.Context, entity.Catalog) diag.List { return check.warnOfObstacles() }
	}
	return &checked
}

func (s scriptCheck) run(_ context.Context, server entity.Catalog) (diags diag.List) {
	if runtimes.NeedsCompiling(s.name) {
		if server.Platform.ID != entity.DigitalOcean {
			diags.Warnf(diag.InvalidCode, s.at, "%s is sent as it is, and Node.js runtimes run only JavaScript", s.name).
				Advisef("%s", s.advice())
		}
		return diags
	}
	script := s.parse()
	switch {
	case script.Syntax != nil:
		diags.Warnf(diag.InvalidCode, script.Syntax.Position, "the function cannot start: %s", script.Syntax.Text).
			Advisef("correct it")
	case len(s.obstacles) > 0 && (script.IsModule || len(script.Files) > 0):
		return s.warnOfObstacles()
	case len(script.Files) > 0:
		diags.Warnf(diag.InvalidCode, script.Files[0].Position,
			"%q is not sent with %s, so importing it will fail", script.Files[0].Text, s.name).
			Advisef("%s", s.advice())
	case len(script.Packages) > 0 && !s.trustsRuntime:
		d := diags.Warnf(diag.InvalidCode, script.Packages[0].Position,
			"the package %q is not sent with %s, and the runtime is not known to have it", script.Packages[0].Text, s.name).
			Advisef("%s", s.advice())
		if s.isOurs {
			d.Advisef("if the runtime has it, set bundle: false")
		}
	}
	return diags
}

func (s scriptCheck) advice() string {
	if s.isOurs {
		return "set bundle: true in " + fieldCode
	}
	return "bundle it beforehand, or deploy a directory that has all that it needs"
}

func (s scriptCheck) warnOfObstacles() diag.List {
	diags := slices.Clone(s.obstacles)
	for i := range diags {
		d := &diags[i]
		d.Severity = diag.Warning
		d.Summary = s.name + " cannot be bundled, and may not run as it is: " + d.Summary
		if d.Position.File == "" {
			d.Position = s.at
		}
	}
	return diags
}
