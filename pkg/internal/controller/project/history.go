package project

import (
	"cmp"
	"crypto/sha1"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

const (
	// impliedHistory is how many releases rollbackOnFailure keeps without history.
	impliedHistory = 10
	releaseAuthor  = "wskctl-operator"
)

// keptReleases returns how many releases the Project keeps. A preview keeps none.
func (c *reconciler) keptReleases() int {
	switch spec := c.project.Spec; {
	case spec.Prefix != "":
		return 0
	case spec.History == 0 && spec.RollbackOnFailure:
		return impliedHistory
	default:
		return int(spec.History)
	}
}

// releaseOptions says how a run is recorded.
func (c *reconciler) releaseOptions(info release.Info) engine.ReleaseOptions {
	kept := c.keptReleases()
	info.Author = releaseAuthor
	return engine.ReleaseOptions{Info: info, History: kept, Unrecorded: kept == 0}
}

// infoOf returns what releases and marks say of a revision. They get the commit alone, as the command line writes it.
func infoOf(revision string) release.Info {
	commit, _ := commitOf(revision)
	return release.Info{Revision: revision, Commit: commit}
}

// commitOf returns the commit of a git revision. It returns any other revision as it is.
func commitOf(revision string) (commit string, isGit bool) {
	if _, commit, isGit := strings.Cut(revision, "sha1:"); isGit {
		return commit, true
	}
	return revision, false
}

// revisionOf returns a release's revision. The release that saved what was live has only the commit in the marks.
func revisionOf(r release.Release) string {
	if r.Revision == "" && len(r.Commit) == 2*sha1.Size {
		return "sha1:" + r.Commit
	}
	return controller.Truncate(cmp.Or(r.Revision, r.Commit))
}

// setHistory copies the releases to the status. Previous is the default of a rollback.
func (c *reconciler) setHistory(releases []release.Release, previous int) {
	status := &c.project.Status
	status.PreviousRelease = int32(previous)
	status.History = nil
	// Anyone with the key can write a record, so none is trusted to be small.
	const maxText = 300
	for _, r := range first(releases, engine.MaxHistory+2) {
		totals := r.Totals
		status.History = append(status.History, v1alpha1.Release{
			Number: int32(r.Number), Restores: int32(r.Restores), Time: metav1.NewTime(r.Time.Truncate(time.Second)),
			Result:   controller.TruncateTo(string(r.Result), maxText),
			Revision: controller.TruncateTo(revisionOf(r), maxText),
			Message:  controller.TruncateTo(r.Message, maxText),
			Counts: &v1alpha1.ChangeCounts{
				Create: int32(totals.Create), Update: int32(totals.Update), Delete: int32(totals.Delete),
				Unchanged: int32(totals.Unchanged), Failed: int32(totals.Failed), Skipped: int32(totals.Skipped),
			},
		})
	}
}

// lastGood returns the newest release that was deployed and not rolled back from, or nil.
func (c *reconciler) lastGood() *v1alpha1.Release {
	history := c.project.Status.History
	if i := slices.IndexFunc(history, isGood); i >= 0 {
		return &history[i]
	}
	return nil
}

func isGood(r v1alpha1.Release) bool { return r.Result == string(release.Deployed) }

// isRoutine reports whether a plan only looks after a revision that is deployed, by undoing drift, rotating
// secrets or running checks. That makes no release, and if it fails, there is nothing to go back to.
func (c *reconciler) isRoutine(p *engine.Plan) bool {
	status := c.project.Status
	isSettled := len(status.History) == 0 || isGood(status.History[0])
	return status.LastAppliedRevision == c.workspace.revision && isSettled && p.OnlyRepairs()
}
