package project

import (
	"context"
	"slices"
	"sync"

	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/redact"
)

// variables are the values from variablesFrom. A Project's manifests see no other environment.
type variables struct {
	values entity.Values

	mu sync.Mutex
	// used has those that the files have asked for.
	used entity.Values
}

// readVariables returns the errors of variablesFrom.
func (c *reconciler) readVariables(ctx context.Context, in *controller.Inputs) diag.List {
	values, diags := convert.Variables(ctx, in, c.project.Spec.VariablesFrom)
	c.variables.values = values
	c.variables.used = entity.Values{}
	return diags.Errors()
}

func (v *variables) lookUp(name string) (string, bool) {
	value, set := v.values[name]
	if !set {
		return "", false
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.used[name] = value
	return value.JSON.Text()
}

// redact hides a Secret's value that a manifest has put where a message quotes it,
// such as in a runtime or a path. More people may read a status than the Secret.
func (v *variables) redact(diags diag.List) diag.List {
	redactor := redact.New(&entity.Entity{Parameters: v.used})
	diags = redactor.RedactDetails(diags)
	for i := range diags {
		diags[i].Summary = redactor.Redact(diags[i].Summary)
		diags[i].Remedy = slices.Clone(diags[i].Remedy)
		for j, alternative := range diags[i].Remedy {
			diags[i].Remedy[j].Text = redactor.Redact(alternative.Text)
			diags[i].Remedy[j].Value = redactor.Redact(alternative.Value)
		}
	}
	return diags
}
