package project

import (
	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/controller/connection"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// These limits keep a status small, whatever the repository holds.
const (
	errorsShown   = 10
	changesShown  = 100
	fieldsShown   = 10
	urlsShown     = 100
	entitiesShown = 500
)

func first[T any](items []T, n int) []T { return items[:min(len(items), n)] }

func (c *reconciler) setErrors(errs diag.List) {
	c.project.Status.Errors = nil
	for _, diagnostic := range first(errs.Sorted(), errorsShown) {
		c.project.Status.Errors = append(c.project.Status.Errors, controller.Truncate(controller.Wording().Line(diagnostic)))
	}
}

func (c *reconciler) addError(message string) {
	c.project.Status.Errors = append(c.project.Status.Errors, controller.Truncate(message))
}

// setPendingChanges names the fields but shows no values, because more people may read a status than the repository.
func (c *reconciler) setPendingChanges(p *engine.Plan) *v1alpha1.ChangeCounts {
	status := &c.project.Status
	for _, change := range first(p.Changes, changesShown) {
		subject := change.Subject()
		pending := v1alpha1.PendingChange{
			Kind: string(subject.Kind), Name: subject.Name.String(), Action: string(change.Action), Drift: change.Drift,
		}
		for _, field := range first(change.Fields, fieldsShown) {
			pending.Fields = append(pending.Fields, controller.Truncate(field.Path))
		}
		status.PendingChanges = append(status.PendingChanges, pending)
	}
	status.Counts = countsOf(p, nil)
	return status.Counts
}

func (c *reconciler) setResults(p *engine.Plan, results []plan.Result) {
	var errs diag.List
	for _, result := range results {
		if result.Status == plan.Failed {
			errs.Errorf(diag.Failed, result.Change.Subject().Origin.Position, "%v", connection.ResultError(result))
		}
	}
	c.setErrors(errs)
	// A reconcile that finds nothing to do keeps the counts of the last deploy.
	status := &c.project.Status
	if len(p.Changes) > 0 || !controller.IsReady(c.before) || status.LastAppliedRevision != c.workspace.revision {
		status.Counts = countsOf(p, results)
	}
}

// reportChecks adds the checks that failed to the errors, and returns the message of the condition.
func (c *reconciler) reportChecks(failures []plan.CheckResult, pruningWaits bool) string {
	status := &c.project.Status
	for _, failure := range first(failures, max(errorsShown-len(status.Errors), 0)) {
		status.Errors = append(status.Errors, controller.DescribeCheck(failure))
	}
	message := controller.DescribeCheck(failures[0])
	if pruningWaits {
		return "Pruning waits until every check has passed. " + message
	}
	return message
}

func countsOf(p *engine.Plan, results []plan.Result) *v1alpha1.ChangeCounts {
	s := plan.Summarize(p.Plan, results)
	return &v1alpha1.ChangeCounts{
		Create: int32(s.Create), Update: int32(s.Update), Delete: int32(s.Delete), Unchanged: int32(s.Unchanged),
		Failed: int32(s.Failed), Skipped: int32(s.Skipped), Leftover: int32(len(p.Leftovers)),
	}
}

func (c *reconciler) setURLs(urls []plan.URL) {
	c.project.Status.URLs = map[string]string{}
	for _, url := range first(urls, urlsShown) {
		c.project.Status.URLs[url.Name.String()] = url.URL
	}
}
