package operator_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/testgit"
)

const checkoutSpec = "name: checkout, package: shop, web: true, " + echo

// newTwoTeams returns a repository whose directory a has the package shop and its function checkout.
// Both a and b have a trigger too, so that neither is ever empty.
func newTwoTeams(t *testing.T, flags ...string) (*tenant, *testgit.Repository) {
	n := newBusyTenant(t, flags...)
	repo := testgit.New(t)
	repo.Push(map[string]string{
		"a/package.yaml":  manifest("Package/shop", ""),
		"a/checkout.yaml": manifest("Function/checkout", checkoutSpec),
		"a/trigger.yaml":  manifest("Trigger/a", ""),
		"b/trigger.yaml":  manifest("Trigger/b", ""),
	})
	n.connect("1h")
	return n, repo
}

// projectSpec has a long interval, so a Project sees a commit only if the test or a sibling asks it to.
func projectSpec(repo *testgit.Repository, path, fields string) string {
	return fmt.Sprintf("spec: {source: {git: {url: %q}}, path: %s, interval: 1h, %s}", repo.URL, path, fields)
}

// poke has a Project look at its source, as its interval would. A sync request would compare all the code.
func (n *tenant) poke(id string) {
	n.patch(id, fmt.Sprintf(`{"spec":{"interval":"%dh"}}`, n.get(id).GetGeneration()+1))
}

// awaitManager waits until the function that is handed over belongs to a resource.
func (n *tenant) awaitManager(id string) {
	n.Helper()
	const path = "actions/shop/checkout"
	n.eventually(path+" belongs to "+id, n.whisk.shows(path, "/"+n.namespace+"/"+id+`"`))
}

func TestHandoverBetweenProjects(t *testing.T) {
	t.Parallel()
	n, repo := newTwoTeams(t)
	n.apply("Project/a", projectSpec(repo, "a", "prune: true, adoptFrom: b"))
	n.apply("Project/b", projectSpec(repo, "b", "prune: true, adoptFrom: a, dependsOn: [{name: a}]"))
	n.awaitReady("Project/a", "Project/b")
	n.keepCalling()
	move := func(from, to string) (commit string) {
		repo.Git("mv", from+"/checkout.yaml", to)
		return repo.Push(nil)
	}
	awaitMoved := func(commit, to string) {
		t.Helper()
		n.awaitManager("Project/" + to)
		n.await("Project/a", "Deployed", commit)
		n.await("Project/b", "Deployed", commit)
	}

	t.Log("The giver sees the commit first, and the taker depends on it.")
	commit := move("a", "b")
	n.poke("Project/a")
	awaitMoved(commit, "b")

	t.Log("The taker sees the commit first, and the giver does not prune.")
	n.patch("Project/b", `{"spec":{"prune":false}}`)
	n.awaitReady("Project/b")
	commit = move("b", "a")
	n.poke("Project/a")
	awaitMoved(commit, "a")

	t.Log("A restarted operator knows nothing of either.")
	n.kill()
	commit = move("a", "b")
	n.start()
	awaitMoved(commit, "b")

	assert.Equal(t, slices.Repeat([]string{"PUT actions/shop/checkout"}, 3), n.whisk.seen(writes))
	assert.NotContains(t, n.logs.String(), "OwnershipConflict", "a handover is never reported as a failure")
}

func TestHandoverBetweenAProjectAndAResource(t *testing.T) {
	t.Parallel()
	n, repo := newTwoTeams(t)
	n.apply("Project/a", inShop+projectSpec(repo, "a", "prune: true"))
	n.awaitReady("Project/a")
	n.keepCalling()

	n.apply("Function/checkout", inShop+"spec: {"+checkoutSpec+"}")
	n.await("Function/checkout", "OwnershipConflict", "which still declares it")
	repo.Git("rm", "a/checkout.yaml")
	commit := repo.Push(nil)
	n.poke("Project/a")
	n.awaitReady("Function/checkout")
	n.awaitManager("Function/checkout")
	n.await("Project/a", "Deployed", commit)

	// The Project has not seen this commit when the resource is deleted.
	repo.Git("revert", "--no-commit", "HEAD")
	commit = repo.Push(nil)
	n.delete("Function/checkout")
	n.awaitGone("Function/checkout")
	n.awaitManager("Project/a")
	n.await("Project/a", "Deployed", commit)
}

func TestHandoverAcrossARenameOfResources(t *testing.T) {
	t.Parallel()
	n := newBusyTenant(t)
	n.connect("1h")
	resources := [][2]string{
		{"Package/%s", "name: shop"},
		{"Function/%s", checkoutSpec},
		{"Trigger/%s", `name: hourly, feed: {name: /whisk.system/alarms/alarm, parameters: {cron: "0 0 1 jan *"}}`},
		{"Rule/%s", "name: settle, trigger: hourly, function: shop/checkout"},
		{"API/%s", "basePath: /shop, routes: [{path: /pay, function: shop/checkout}]"},
	}
	create := func(name, fields string) (ids []string) {
		for _, resource := range resources {
			ids = append(ids, fmt.Sprintf(resource[0], name))
			n.apply(ids[len(ids)-1], "spec: {"+resource[1]+", "+fields+"}")
		}
		return ids
	}
	first := create("first", "")
	n.awaitReady(first...)
	n.keepCalling()

	t.Log("The new resources come first, as with kubectl, Helm and Flux.")
	second := create("second", "deletionPolicy: Orphan")
	n.await("Function/second", "OwnershipConflict", "delete that resource to hand it over")
	n.delete(first...)
	n.awaitGone(first...)
	n.awaitReady(second...)

	t.Log("The old resources are orphans and go first, and the operator restarts.")
	n.kill()
	n.delete(second...)
	third := create("third", "")
	n.start()
	n.awaitGone(second...)
	n.awaitReady(third...)

	n.awaitManager("Function/third")
	assert.True(t, n.whisk.shows("rules/settle", `"status":"active"`)())
	assert.True(t, n.whisk.alarm("READ", "hourly", firstKey))
}

func TestHandoverAcrossARenameOfAProject(t *testing.T) {
	t.Parallel()
	n, repo := newTwoTeams(t)
	n.apply("Project/first", inShop+projectSpec(repo, "a", "prune: true"))
	n.awaitReady("Project/first")
	n.keepCalling()

	t.Log("The project's name stays.")
	n.apply("Project/second", inShop+projectSpec(repo, "a", "prune: true"))
	n.await("Project/second", "OwnershipConflict", "/Project/first")
	n.delete("Project/first")
	n.awaitGone("Project/first")
	n.awaitReady("Project/second")

	t.Log("The project's name changes too, and the new Project has not loaded when the old one is deleted.")
	n.kill()
	n.delete("Project/second")
	n.apply("Project/third", projectSpec(repo, "a", "prune: true, adoptFrom: shop"))
	n.start()
	n.awaitGone("Project/second")
	n.awaitReady("Project/third")
	n.awaitManager("Project/third")
}

func TestGiverKeepsWhatABrokenTakerWants(t *testing.T) {
	t.Parallel()
	n, repo := newTwoTeams(t, "--handover-timeout", "1h")
	n.apply("Project/a", projectSpec(repo, "a", "prune: true"))
	n.apply("Project/b", projectSpec(repo, "b", "adoptFrom: a"))
	n.awaitReady("Project/a", "Project/b")
	n.keepCalling()

	t.Log("The taker cannot even parse the manifest, so the giver waits.")
	repo.Git("rm", "a/checkout.yaml")
	repo.Push(map[string]string{"b/checkout.yaml": manifest("Function/checkout", checkoutSpec) + "}{"})
	n.poke("Project/a")
	n.await("Project/b", "InvalidSpec", "b/checkout.yaml")
	n.await("Project/a", waits, "for Project b to load its source, in case it takes over function shop/checkout")

	t.Log("The taker declares the function and lacks a Secret, so the giver goes on without pruning it.")
	commit := repo.Push(map[string]string{
		"b/checkout.yaml": manifest("Function/checkout", checkoutSpec),
		"b/trigger.yaml":  manifest("Trigger/b", "parametersFrom: [{secretRef: {name: late}}]"),
	})
	n.poke("Project/a")
	n.await("Project/a", "Deployed", commit)
	n.await("Project/b", waits, `Secret "late"`)

	n.apply("Secret/late", "stringData: {token: hunter2-late}")
	n.awaitManager("Project/b")
}

func TestHandoverSurvivesTheRollbackOfEitherProject(t *testing.T) {
	t.Parallel()
	n, repo := newTwoTeams(t)
	n.apply("Project/a", projectSpec(repo, "a", "prune: true, rollbackOnFailure: true, adoptFrom: b"))
	n.apply("Project/b", projectSpec(repo, "b", "prune: true, rollbackOnFailure: true, adoptFrom: a"))
	n.awaitReady("Project/a", "Project/b")
	n.keepCalling()
	failing := manifest("Function/failing", `runtime: "nodejs:default", code: {inline: "function main() { return {} }"}, checks: [{expect: {ok: true}}]`)

	t.Log("The commit breaks the taker.")
	repo.Git("mv", "a/checkout.yaml", "b")
	commit := repo.Push(map[string]string{"b/failing.yaml": failing})
	n.poke("Project/a")
	n.await("Project/b", "RolledBack", commit)
	n.await("Project/a", "Deployed", commit)

	t.Log("The next heals the taker and breaks the giver, whose earlier releases have the function.")
	repo.Git("mv", "b/failing.yaml", "a")
	commit = repo.Push(nil)
	n.poke("Project/b")
	n.await("Project/b", "Deployed", commit)
	n.poke("Project/a")
	n.await("Project/a", "RolledBack", commit)
	n.awaitManager("Project/b")
}

func TestRollbackLeavesOutWhatWasHandedOver(t *testing.T) {
	t.Parallel()
	n, repo := newTwoTeams(t)
	repo.Push(map[string]string{
		"a/own.yaml":  versioned("own", "v1"),
		"a/rule.yaml": manifest("Rule/settle", "trigger: a, function: shop/checkout"),
	})
	n.setPassword("hunter2-1")
	n.apply("Project/a", projectSpec(repo, "a", "prune: true, history: 5"))
	n.apply("Project/b", projectSpec(repo, "b", "adoptFrom: a"))
	n.awaitReady("Project/a", "Project/b")
	repo.Git("mv", "a/checkout.yaml", "b")
	commit := repo.Push(map[string]string{"a/own.yaml": versioned("own", "v2")})
	n.poke("Project/a")
	n.awaitManager("Project/b")
	n.await("Project/a", "Deployed", commit)
	n.whisk.reset()

	output, exitCode := n.plugin("rollback a 1 --wait")
	require.Zero(t, exitCode, output)
	assert.True(t, n.says("own", "v1", "hunter2-1"))
	n.awaitEvents("function shop/checkout is not restored, as it now belongs to")

	// The restored release is looked after, and that leaves the function alone too.
	n.setPassword("hunter2-2")
	n.awaitSays("own", "v1", "hunter2-2")
	n.whisk.must(http.MethodDelete, "rules/settle", "")
	n.sync("Project/a")
	n.eventually("the rule is back", n.whisk.shows("rules/settle", "checkout"))
	n.await("Project/a", "RolledBack", "release 1")
	assert.Empty(t, n.kubectl("get", "wskproj", "a", "-o", "jsonpath={.status.errors}"))
	assert.NotContains(t, n.kubectl("get", "wskproj", "a", "-o", "jsonpath={.status.inventory}"), "checkout")
	assert.Empty(t, n.whisk.seen(writes+"actions/shop/checkout"))
	n.awaitManager("Project/b")
	n.awaitReady("Project/b")
}

func TestGiverWaitsABoundedTime(t *testing.T) {
	t.Parallel()
	n, repo := newTwoTeams(t, "--handover-timeout", "1s")
	n.apply("Project/a", projectSpec(repo, "a", "prune: true"))
	n.apply("Project/b", projectSpec(repo, "absent", "adoptFrom: a"))
	n.awaitReady("Project/a")

	repo.Git("rm", "a/checkout.yaml")
	commit := repo.Push(nil)
	n.poke("Project/a")
	n.await("Project/a", "Deployed", commit)
	assert.Equal(t, []string{"DELETE actions/shop/checkout"}, n.whisk.seen("^DELETE "))
}

func TestNoHandoverWithoutTheRightToTake(t *testing.T) {
	t.Parallel()
	n, repo := newTwoTeams(t)
	n.apply("Connection/other", fmt.Sprintf("spec: {apihost: %q, secretRef: {name: openwhisk}}", n.whisk.URL))
	n.apply("Project/a", projectSpec(repo, "a", ""))
	n.awaitReady("Project/a")
	repo.Git("rm", "a/checkout.yaml")
	commit := repo.Push(nil)
	n.poke("Project/a")
	n.await("Project/a", "Deployed", commit)
	n.whisk.reset()

	n.apply("Function/elsewhere", "spec: {connectionRef: {name: other}, adoptFrom: a, "+checkoutSpec+"}")
	n.await("Function/elsewhere", "OwnershipConflict", "a handover needs the same Connection")
	n.delete("Function/elsewhere")
	n.apply("Function/stranger", "spec: {"+checkoutSpec+"}")
	n.await("Function/stranger", "OwnershipConflict", `adoptFrom: "a"`)
	assert.Empty(t, n.whisk.seen(writes))

	// The name becomes free in the ordinary way, and the stranger does not have to wait for a relist.
	n.patch("Project/a", `{"spec":{"prune":true}}`)
	n.awaitReady("Function/stranger")
	assert.Equal(t, []string{"DELETE actions/shop/checkout", "PUT actions/shop/checkout"}, n.whisk.seen(writes))
}

func TestDeletionLeavesTimeToCreateASuccessor(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	n.connect("1h")
	n.apply("Trigger/t", "")
	n.awaitReady("Trigger/t")
	deleted := make(chan time.Time, 1)
	n.whisk.setFront(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodDelete && strings.HasSuffix(r.URL.Path, "triggers/t") {
			deleted <- time.Now()
		}
		return false
	})
	asked := time.Now()
	n.delete("Trigger/t")
	n.awaitGone("Trigger/t")
	require.Len(t, deleted, 1)
	assert.GreaterOrEqual(t, (<-deleted).Sub(asked), 2*time.Second)
}
