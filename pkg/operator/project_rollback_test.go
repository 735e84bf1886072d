package operator_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/testgit"
	"github.com/wskctl/wskctl/pkg/plugin"
)

// plugin runs kubectl wsk in the tenant's namespace.
func (n *tenant) plugin(line string) (output string, exitCode int) {
	var out transcript
	args := append([]string{"kubectl-wsk", "--kubeconfig", cluster.Kubeconfig, "-n", n.namespace}, strings.Fields(line)...)
	exitCode = plugin.Run(n.Context(), args, &out, &out)
	return out.String(), exitCode
}

// releases describes status.history, such as "2 failed".
func (n *tenant) releases() (lines []string) {
	for _, release := range n.project().History {
		line := fmt.Sprint(release.Number, " ", release.Result)
		if release.Restores != 0 {
			line += fmt.Sprint(", restores ", release.Restores)
		}
		lines = append(lines, line)
	}
	return lines
}

// assertLeftAlone lets the Project look at its source twice more, and asserts that nothing is written or invoked.
func (n *tenant) assertLeftAlone(repo *testgit.Repository) {
	n.Helper()
	n.whisk.reset()
	polls := repo.Polls.Load()
	n.eventually("it polls", func() bool { return repo.Polls.Load() >= polls+3 })
	assert.Empty(n, n.whisk.seen(writes))
}

func TestCommitWhoseCheckFailsIsRolledBackAndHealedByTheNext(t *testing.T) {
	t.Parallel()
	n, repo, good := newVersionedProject(t, "rollbackOnFailure: true, prune: true")
	repo.Git("rm", "app/b.yaml")
	bad := repo.Push(map[string]string{"app/a.yaml": versioned("a", "bad"), "app/c.yaml": versioned("c", "v2")})
	output, exitCode := n.plugin("status --wait --revision " + bad)
	assert.Equal(t, 1, exitCode)
	assert.Contains(t, output, "main@sha1:"+bad+": rolled back to release 1 ("+good+")")
	n.await(theProject, "RolledBack", "app/a.yaml:4: check 1 of function a failed")
	assert.True(t, n.says("a", "v1", "hunter2-1"))
	assert.True(t, n.says("b", "v1", "hunter2-1"))
	assert.NotContains(t, n.whisk.entities(), "actions/c")
	assert.Equal(t, []string{"3 deployed, restores 1", "2 failed", "1 deployed"}, n.releases())
	status := n.project()
	assert.Equal(t, good, status.LastAppliedRevision)
	assert.True(t, n.whisk.shows("actions/a", `"commit":"`+strings.TrimPrefix(good, "main@sha1:"))())
	assert.Equal(t, "main@sha1:"+bad, status.History[1].Revision)
	assert.Equal(t, &v1alpha1.Inventory{Entities: []string{"function a", "function b"}}, status.Inventory)
	n.awaitEvents("Restored: release 1 (" + good + ") is restored: deleted function c; updated function a")

	n.assertLeftAlone(repo)
	n.kill()
	n.start()
	n.assertLeftAlone(repo)

	n.whisk.must(http.MethodDelete, "actions/b", "")
	n.awaitSays("b", "v1", "hunter2-1")
	assert.Empty(t, n.whisk.seen("^PUT actions/(a|c)$"), "a repair does not try the commit again")
	assert.Len(t, n.releases(), 3, "a repair is no release")

	// Each of these has the commit tried once more.
	for i, change := range []func(){
		func() { n.setPassword("hunter2-2") },
		func() { n.patch(theProject, `{"spec":{"timeout":"4m"}}`) },
		func() { n.sync(theProject) },
	} {
		n.whisk.reset()
		change()
		n.eventually("it is rolled back again", func() bool { return len(n.releases()) == 5+2*i && n.project().Rollback.Release != 0 })
		assert.Len(t, n.whisk.seen("^PUT actions/c$"), 1)
		assert.True(t, n.says("a", "v1", "hunter2-2"))
		assert.True(t, n.says("b", "v1", "hunter2-2"))
	}

	healed := repo.Push(map[string]string{"app/a.yaml": versioned("a", "v3")})
	output, exitCode = n.plugin("status --wait --revision " + healed)
	require.Zero(t, exitCode, output)
	assert.True(t, n.says("a", "v3", "hunter2-2"))
	assert.True(t, n.says("c", "v2", "hunter2-2"))
	assert.Nil(t, n.project().Rollback)
	assert.Empty(t, n.project().Errors)

	n.delete(theProject)
	n.awaitGone(theProject)
	assert.Empty(t, n.whisk.entities(), "the history goes too")
}

func TestOtherFailuresAreRolledBackToo(t *testing.T) {
	t.Parallel()
	n, repo, _ := newVersionedProject(t, "history: 1, rollbackOnFailure: true")
	pushBad := func(files map[string]string, cause string) {
		t.Helper()
		commit := repo.Push(files)
		n.await(theProject, "RolledBack", commit)
		assert.Contains(t, n.project().Errors[0], cause)
		assert.True(t, n.says("a", "v1", "hunter2-1"))
	}
	// A commit that changes only a check writes nothing, and so makes no release.
	pushBad(map[string]string{"app/a.yaml": strings.Replace(versioned("a", "v1"), "expect: {ok: true}", "expect: {ok: 7}", 1)}, "check 1")

	n.whisk.setFront(func(out http.ResponseWriter, r *http.Request) bool {
		refused := r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, "/large")
		if refused {
			http.Error(out, "too large", http.StatusRequestEntityTooLarge)
		}
		return refused
	})
	pushBad(map[string]string{"app/a.yaml": versioned("a", "v2"), "app/c.yaml": versioned("large", "v2")}, "could not create function large")

	// A commit that does not load cannot mend one that it has cut short.
	n.hangOn(http.MethodPut, "/large")
	repo.Push(map[string]string{"app/a.yaml": versioned("a", "v3")})
	n.await(theProject, "Updating", "waiting for the creation of function large")
	n.await(theProject, "InvalidSpec", repo.Push(map[string]string{"app/c.yaml": manifest("Function/c", "misspelt: true")}))
	assert.True(t, n.says("a", "v1", "hunter2-1"))

	n.patch(theProject, `{"spec":{"timeout":"5s"}}`)
	pushBad(map[string]string{"app/c.yaml": versioned("large", "v4")}, "spec.timeout has passed")
}

func TestFailureWithNothingToGoBackToIsRetried(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	repo := testgit.New(t)
	commit := repo.Push(map[string]string{"app/a.yaml": strings.Replace(versioned("a", "v1"), "ok: true,", "ok: p.password.endsWith('good'),", 1)})
	n.setPassword("hunter2-wrong")
	n.connect("1h")
	n.follow(repo, "rollbackOnFailure: true")
	n.await(theProject, "CheckFailed", commit)
	n.setPassword("hunter2-good")
	n.await(theProject, "Deployed", commit)
	releases := n.releases()

	// A rotated Secret is never undone, or a revoked one would return.
	n.setPassword("hunter2-wrong-again")
	n.await(theProject, "CheckFailed", commit)
	assert.True(t, n.says("a", "v1", "hunter2-wrong-again"))
	assert.Equal(t, releases, n.releases())
}

func TestWhatWasDeployedWithoutHistoryIsRestored(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	repo := testgit.New(t)
	named := func(version string) string {
		return strings.Replace(versioned("a", version), "{name: a}", "{name: a, labels: {wskctl.dev/project: stated}}", 1)
	}
	n.setPassword("hunter2-1")
	n.connect("1h")
	n.follow(repo, "")
	n.await(theProject, "Deployed", repo.Push(map[string]string{"app/a.yaml": named("v1")}))
	good := repo.Push(map[string]string{"README": "This changes nothing."})
	n.await(theProject, "Deployed", good)
	n.follow(repo, "rollbackOnFailure: true")
	n.await(theProject, "RolledBack", repo.Push(map[string]string{"app/a.yaml": named("bad")}))
	assert.True(t, n.says("a", "v1", "hunter2-1"))
	assert.True(t, n.whisk.shows("actions/a", `"project":"stated"`)())
	assert.Equal(t, "main@sha1:"+good, n.project().LastAppliedRevision)
	n.assertLeftAlone(repo)

	// The history is off for a while, so its last good release is no longer what is live.
	n.follow(repo, "")
	n.await(theProject, "Deployed", repo.Push(map[string]string{"app/a.yaml": named("v2")}))
	n.follow(repo, "rollbackOnFailure: true")
	n.await(theProject, "RolledBack", repo.Push(map[string]string{"app/a.yaml": named("bad again")}))
	assert.True(t, n.says("a", "v2", "hunter2-1"))

	// With the commit gone, the release alone says where the secret comes from.
	n.kill()
	repo.Git("checkout", "--quiet", "--orphan", "rewritten")
	broken := repo.Push(map[string]string{"app/a.yaml": manifest("Function/a", "misspelt: true")})
	repo.Git("branch", "-M", "main")
	n.setPassword("hunter2-2")
	n.start()
	n.await(theProject, "InvalidSpec", broken)
	n.awaitSays("a", "v2", "hunter2-2")
}

func TestRollbackOnRequestHoldsUntilTheNextRevision(t *testing.T) {
	t.Parallel()
	n, repo, first := newVersionedProject(t, "history: 5")
	second := repo.Push(map[string]string{"app/a.yaml": versioned("a", "v2")})
	n.await(theProject, "Deployed", second)
	annotate := func(value string) {
		n.patch(theProject, fmt.Sprintf(`{"metadata":{"annotations":{%q:%s}}}`, v1alpha1.RollbackAnnotation, value))
	}
	annotate(`"last"`)
	n.await(theProject, "InvalidSpec", "must be the number of a release")
	annotate(`"9"`)
	n.await(theProject, "InvalidSpec", "release 9 is not kept")
	annotate("null")
	n.await(theProject, "Deployed", second)

	// Going back needs no source, and the release is looked after without one.
	away := filepath.Join(filepath.Dir(repo.Dir), "away")
	require.NoError(t, os.Rename(repo.Dir, away))
	output, exitCode := n.plugin("rollback shop --wait")
	require.Zero(t, exitCode, output)
	assert.True(t, n.says("a", "v1", "hunter2-1"))
	n.await(theProject, "RolledBack", "release 1 ("+first+") on request")
	output, _ = n.plugin("history shop")
	assert.Regexp(t, `(?s)\n3 .* deployed .*rollback to release 1\n2 .* rolled back +main@sha1:`+second[:12], output)
	n.kill()
	n.setPassword("hunter2-2")
	n.whisk.must(http.MethodDelete, "actions/b", "")
	n.start()
	n.awaitSays("a", "v1", "hunter2-2")
	n.awaitSays("b", "v1", "hunter2-2")

	require.NoError(t, os.Rename(away, repo.Dir))
	n.sync(theProject)
	n.await(theProject, "RolledBack", second)
	n.assertLeftAlone(repo)
	assert.True(t, n.says("a", "v1", "hunter2-2"))

	n.await(theProject, "Deployed", repo.Push(map[string]string{"README": "This is the next revision."}))
	assert.True(t, n.says("a", "v2", "hunter2-2"))
	assert.NotContains(t, n.get(theProject).GetAnnotations(), v1alpha1.RollbackAnnotation)

	// The same release can be asked for again.
	output, exitCode = n.plugin("rollback shop 1 --wait")
	require.Zero(t, exitCode, output)
	assert.True(t, n.says("a", "v1", "hunter2-2"))

	// A release reads no Secret that the Project is not known to have used.
	n.kill()
	n.kubectl("patch", "wskproj", "shop", "--subresource=status", "--type=merge", `--patch={"status":{"secretSources":null}}`)
	n.setPassword("hunter2-3")
	n.start()
	n.assertLeftAlone(repo)
	assert.True(t, n.says("a", "v1", "hunter2-2"))
}

func TestBundledCodeIsRolledBackAndRepaired(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	repo := testgit.New(t)
	typed := func(version string) string {
		return fmt.Sprintf("export const main = (p: { password: string }) => ({ ok: %t, says: `%s ${p.password}` });", version != "bad", version)
	}
	const fields = "parametersFrom: [{secretRef: {name: db}}], checks: [{expect: {ok: true}}], code: {path: %s.ts}"
	good := repo.Push(map[string]string{
		"app/a.yaml": manifest("Function/a", fmt.Sprintf(fields, "a")), "app/a.ts": typed("v1"),
		"app/b.yaml": manifest("Function/b", fmt.Sprintf(fields, "b")), "app/b.ts": typed("untouched"),
	})
	n.setPassword("hunter2-1")
	n.connect("1h")
	n.follow(repo, "rollbackOnFailure: true")
	n.await(theProject, "Deployed", good)
	n.await(theProject, "RolledBack", repo.Push(map[string]string{"app/a.ts": typed("bad")}))
	assert.True(t, n.says("a", "v1", "hunter2-1"))

	// The code of b was never replaced, so the history lacks it.
	n.kill()
	n.whisk.must(http.MethodDelete, "actions/b", "")
	n.start()
	n.eventually("b is back", n.whisk.shows("actions/b", "hunter2-1"))
	assert.True(t, n.says("b", "untouched", "hunter2-1"))
	n.assertLeftAlone(repo)
	assert.Len(t, n.project().Errors, 1)
	assert.True(t, n.says("a", "v1", "hunter2-1"))
}
