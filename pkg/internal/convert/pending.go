package convert

import (
	"context"
	"errors"
	"io/fs"

	"github.com/wskctl/wskctl/pkg/internal/bundle"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// pendingDigest is that of code which is not known yet. No mark has it, so a plan counts the code as changed.
const pendingDigest = "pending"

// awaitsHook reports whether the function's code is missing, and a hook that has not run may create it.
func (c *conversion) awaitsHook() bool {
	if c.resource.CodeOptions.Pending == "" {
		return false
	}
	_, err := fs.Stat(c.FS, c.entity.Origin.Code)
	return errors.Is(err, fs.ErrNotExist)
}

// pendingCode stands for code that depends on a hook which has not run. It can be planned, but not built.
func (c *conversion) pendingCode() *entity.Code {
	hook := c.resource.CodeOptions.Pending
	run := func(context.Context, entity.Catalog) (*entity.Code, diag.List) {
		var diags diag.List
		diags.Errorf(diag.BuildFailed, c.entity.Origin.At(fieldPath), "the code depends on %s, which has not run", hook).
			Offer("run it", diag.OptionRunHooks)
		return nil, diags
	}
	return &entity.Code{Build: &entity.Build{Digest: pendingDigest, Command: hook, Run: run}}
}

// warnOfPending reports the errors in code that a hook may still mend. A missing file is to be expected.
func (c *conversion) warnOfPending(errs diag.List) {
	for _, d := range errs {
		if d.Code != diag.MissingFile {
			d.Severity = diag.Warning
			c.report(bundle.Result{Findings: bundle.FindingsOf(diag.List{d})})
		}
	}
}
