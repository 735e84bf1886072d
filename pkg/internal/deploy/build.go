package deploy

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// minParallelBuilds holds on a small machine too, as most builds wait for downloads.
const minParallelBuilds = 4

// Builds lists the functions that must be built before the plan can be carried
// out: those whose code is to be sent, or with Refresh all that have a build step.
func (p *Plan) Builds() []*entity.Entity {
	candidates := p.uploads()
	if p.Request.Refresh {
		candidates = slices.Clone(p.Request.Desired)
	}
	return slices.DeleteFunc(candidates, func(e *entity.Entity) bool { return !e.Exec.Code.IsUnbuilt() })
}

// Build runs the plan's builds side by side, and plans again with the code that
// they made. It writes nothing. A failed build is among the new plan's Problems.
func (s *Session) Build(ctx context.Context, p *Plan) (*Plan, error) {
	builds := p.Builds()
	problems := make([]entity.Problems, len(builds))
	var group errgroup.Group
	group.SetLimit(max(runtime.GOMAXPROCS(0), minParallelBuilds))
	for i, e := range builds {
		group.Go(func() error {
			// The request's entity shares this Code, and so learns of the result.
			code, step := e.Exec.Code, e.Exec.Code.Build
			var built *entity.Code
			if built, problems[i] = step.Run(ctx); len(problems[i].Errors()) == 0 {
				*code = *built
				code.Build = step
			}
			return nil
		})
	}
	_ = group.Wait() // failures are in problems
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	again, err := s.planFrom(ctx, p.Request, p.state, p.observed)
	if err != nil {
		return nil, err
	}
	for _, problem := range slices.Concat(problems...) {
		problem.Detail = again.redactor.Redact(problem.Detail)
		again.Problems = append(again.Problems, problem)
	}
	return again, nil
}
