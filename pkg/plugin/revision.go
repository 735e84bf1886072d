package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
)

// minCommitLength is the length of git's short commit names. A shorter one could well match another commit.
const minCommitLength = 7

// revision is what --revision waits for: a commit, the start of one, or a revision as a status has it.
type revision string

func checkRevision(text string, waits bool) error {
	isCommit := len(text) >= minCommitLength && strings.Trim(text, "0123456789abcdefABCDEF") == ""
	switch {
	case !waits:
		return errors.New("--revision needs --wait")
	case !isCommit && !strings.Contains(text, ":"):
		return fmt.Errorf("--revision %q is no commit; give at least %d digits of one, or a revision such as main@sha1:…",
			text, minCommitLength)
	default:
		return nil
	}
}

// matches compares with a revision from a status, such as main@sha1:….
func (r revision) matches(full string) bool {
	digits := full[strings.LastIndex(full, ":")+1:]
	return full == string(r) || strings.HasSuffix(full, "@"+string(r)) || strings.HasPrefix(digits, strings.ToLower(string(r)))
}

// hasReached reports whether a Project's conditions speak of the revision, or of one that came after it was deployed.
func (r revision) hasReached(project *v1alpha1.Project) bool {
	return r.matches(project.Status.LastAttemptedRevision) || r.matches(project.Status.LastAppliedRevision)
}

// markPending makes the Projects that have yet to reach the revision pending, whatever their conditions say of an
// earlier one. Those are the named Projects or, if none is named, all that share a source with one that has reached it.
func (r revision) markPending(nodes []*node, named []ref) error {
	projects := slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return n.project() == nil })
	if len(projects) == 0 {
		return errors.New("--revision needs a Project, and none is selected")
	}
	targets := slices.DeleteFunc(slices.Clone(projects), func(n *node) bool { return !slices.Contains(named, n.ref) })
	if len(targets) == 0 {
		targets = slices.DeleteFunc(slices.Clone(projects), func(n *node) bool { return !r.hasReached(n.project()) })
	}
	for _, n := range projects {
		project := n.project()
		sharesSource := func(target *node) bool { return project.Spec.Source.SameAs(target.project().Spec.Source) }
		isAwaited := len(targets) == 0 || slices.ContainsFunc(targets, sharesSource)
		switch {
		case !isAwaited:
		case n.state == stateSuspended && !r.matches(project.Status.LastAppliedRevision):
			n.state = statePending
			n.message = fmt.Sprintf("it is suspended, and has not deployed %s", r)
		case !r.hasReached(project):
			n.message = fmt.Sprintf("it is at %s, not at %s. %s", cmp.Or(project.Status.LastAttemptedRevision, "no revision"), r, n.message)
			n.message = strings.TrimSuffix(n.message, ". ")
			n.state = statePending
		}
	}
	return nil
}
