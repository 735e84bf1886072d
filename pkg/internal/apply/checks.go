package apply

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/graph"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// maxParallelChecks leaves the namespace's real callers about half of the 30
// activations that OpenWhisk lets run at once by default.
const maxParallelChecks = 16

// errNotWritten is why a check is skipped after a failed write. It would only try the old version.
var errNotWritten = errors.New("the function, or something that it needs, was not written")

// checker runs the checks of one batch.
type checker struct {
	client   *openwhisk.Client
	declared plan.Index
	// secrets is found on first use, because checks that pass show nothing.
	secrets func() (*openwhisk.Secrets, error)
}

// runChecks runs the checks side by side, and returns their results in the order of their
// declaration. The outcomes are those of the steps that did not succeed.
func (b *batch) runChecks(ctx context.Context, outcomes map[plan.Step]graph.Outcome[plan.Step]) []plan.CheckResult {
	if len(b.Checked) == 0 {
		return nil
	}
	var results []plan.CheckResult
	for _, function := range b.Checked {
		for _, check := range function.Checks {
			results = append(results, plan.CheckResult{Function: function, Check: check})
		}
	}
	c := checker{client: b.client, declared: plan.NewIndex(b.Request.Desired)}
	c.secrets = sync.OnceValues(func() (*openwhisk.Secrets, error) { return c.findSecrets(ctx, b.Plan.Changes) })
	var group errgroup.Group
	group.SetLimit(maxParallelChecks)
	for i := range results {
		result := &results[i]
		if _, failed := outcomes[plan.Step{Phase: plan.Write, Name: result.Function.Name}]; failed {
			result.Status = plan.CheckSkipped
			result.Err = errNotWritten
			continue
		}
		group.Go(func() error {
			end := b.start(result.String())
			defer end()
			c.run(ctx, result)
			return nil
		})
	}
	_ = group.Wait() // Each failure is in its result.
	if b.OnChecks != nil {
		b.OnChecks(results)
	}
	return results
}

// run invokes the function, and completes the result.
func (c checker) run(ctx context.Context, result *plan.CheckResult) {
	call, err := c.client.Call(ctx, result.Function.Name, result.Check.Parameters)
	// A call that failed may have no result, which then stays empty.
	got, _ := entity.ParseJSON(call.Result)
	result.Activation = call.Activation
	switch {
	case err != nil && ctx.Err() != nil:
		result.Status = plan.CheckSkipped
		result.Err = context.Cause(ctx)
		return
	case errors.Is(err, openwhisk.ErrActionFailed):
		// The error's own text repeats the result.
		err = redactedError{"the call ended in an error", openwhisk.ErrActionFailed}
	case err != nil:
		err = fmt.Errorf("calling the function: %w", err)
	default:
		err = result.Check.Judge(got)
	}
	if err == nil {
		result.Status = plan.CheckPassed
		return
	}
	result.Status = plan.CheckFailed
	c.explain(ctx, result, got, err)
}
