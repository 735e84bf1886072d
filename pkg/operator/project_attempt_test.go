package operator_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
)

// hangOn leaves every request unanswered whose method and path match.
func (n *tenant) hangOn(method, path string) {
	n.whisk.setFront(func(_ http.ResponseWriter, r *http.Request) bool {
		matches := r.Method == method && strings.HasSuffix(r.URL.Path, path)
		if matches {
			n.hang(r)
		}
		return matches
	})
}

// awaitEvents waits for an event that has the text, and returns "reason: message" of all that have it.
func (n *tenant) awaitEvents(text string) (found []string) {
	n.Helper()
	n.eventually("an event says "+text, func() bool {
		var events corev1.EventList
		require.NoError(n, cluster.Client.List(n.Context(), &events, client.InNamespace(n.namespace)))
		for _, event := range events.Items {
			if line := event.Reason + ": " + event.Message; strings.Contains(line, text) {
				found = append(found, line)
			}
		}
		return len(found) > 0
	})
	return found
}

func TestNewerWorkSupersedesAnUploadThatHangs(t *testing.T) {
	t.Parallel()
	n, repo := newProject(t, "")
	n.hangOn(http.MethodPut, "/shop/checkout")
	stuck := "main@sha1:" + repo.Push(map[string]string{"app/checkout.js": "// stuck\n"})
	n.await(theProject, "Updating", "deploying "+stuck+": waiting for the update of function shop/checkout")

	n.patch(theProject, fmt.Sprintf(`{"metadata":{"annotations":{%q:"now"}}}`, v1alpha1.ReconcileAnnotation))
	n.awaitEvents(stuck + " was superseded by a sync request")
	n.eventually("the upload starts again", func() bool { return len(n.whisk.seen("^PUT ")) == 2 })

	repo.Git("revert", "--no-commit", "HEAD")
	revert := repo.Push(nil)
	n.await(theProject, "Deployed", revert)
	n.awaitEvents(stuck + " was superseded by main@sha1:" + revert)
	assert.True(t, n.whisk.shows("actions/shop/checkout", "// first")())
	assert.Equal(t, []v1alpha1.LiveRevision{{Revision: "main@sha1:" + revert, Path: "app"}}, n.project().LiveRevisions)
}

func TestTimeoutEndsAnAttemptAndNamesWhatItWaitedFor(t *testing.T) {
	t.Parallel()
	n, repo := newProject(t, "")
	n.hangOn(http.MethodPost, "/slow")
	n.follow(repo, "timeout: 2s")
	commit := repo.Push(map[string]string{"app/slow.yaml": manifest("Function/slow", echo+", checks: [{name: answers}]")})
	n.await(theProject, "Retrying", commit+`: spec.timeout has passed (2s) while waiting for check "answers" of function slow`)
	n.whisk.recover()
	n.follow(repo, "")
	n.await(theProject, "Deployed", commit)
}

func TestMaxDeletionsStallsARevisionBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	n, repo := newProject(t, "")
	files := map[string]string{}
	var names []string
	for _, name := range []string{"alpha", "beta", "delta", "epsilon", "gamma"} {
		files["app/old/"+name+".yaml"] = manifest("Function/"+name, echo)
		names = append(names, "function "+name)
	}
	shop := []string{"function directory", "function shop/checkout", "package shop", "rule settle", "trigger hourly"}
	n.await(theProject, "Deployed", repo.Push(files))
	assert.ElementsMatch(t, slices.Concat(shop, names), n.project().Inventory.Entities)

	repo.Git("rm", "-r", "app/old")
	n.await(theProject, "Deployed", repo.Push(nil))
	assert.Equal(t, &v1alpha1.Inventory{Entities: shop, Leftovers: names}, n.project().Inventory)

	n.follow(repo, "prune: true, maxDeletions: 4")
	n.await(theProject, "TooManyDeletions", "pruning would delete 5 and maxDeletions is 4: function alpha, ")
	n.whisk.reset()
	commit := repo.Push(map[string]string{"app/checkout.js": "// second\n"})
	n.await(theProject, "TooManyDeletions", commit)
	assert.Len(t, n.project().PendingChanges, 6)
	assert.Empty(t, n.whisk.seen(writes))
	n.awaitEvents("TooManyDeletions: main@sha1:" + commit)

	n.follow(repo, "prune: true, maxDeletions: 5")
	n.await(theProject, "Deployed", commit)
	assert.Equal(t, &v1alpha1.Inventory{Entities: shop}, n.project().Inventory)
	assert.Equal(t,
		[]string{"Deployed: main@sha1:" + commit + " is deployed: deleted " + strings.Join(names, ", ") + "; updated function shop/checkout"},
		n.awaitEvents("deleted function"))
}
