package operator_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"
)

const (
	invocations = "^POST actions/"
	// leaky prints all that it is given, and returns it.
	leaky = `runtime: "nodejs:default", code: {inline: 'function main(p) { console.log("given", p, "\x1b[2J"); return p }'}`
)

func TestFunctionChecksRunUntilTheyPass(t *testing.T) {
	t.Parallel()
	const function = "Function/pay"
	n := newTenant(t)
	n.connect("1s")
	n.apply("Secret/own", "stringData: {own: hunter2-own}")
	n.apply("Secret/inherited", "stringData: {inherited: hunter2-inherited}")
	applyPackage := func(currency string) {
		n.apply("Package/shop", "spec: {parameters: {currency: "+currency+"}, parametersFrom: [{secretRef: {name: inherited}}]}")
	}
	applyFunction := func(check string) {
		n.apply(function, "spec: {package: shop, parametersFrom: [{secretRef: {name: own}}], "+leaky+", checks: ["+check+"]}")
	}
	applyPackage("USD")
	applyFunction("{name: in euros, expect: {currency: EUR}}")

	// The harness searches every status and the log for the secrets.
	n.await(function, "CheckFailed", `check "in euros" of function shop/pay failed`)
	failed := n.status(function)
	message := failed.Conditions[0].Message
	assert.Contains(t, message, `Expected: {"currency":"EUR"}. Got: {"currency":"USD","inherited":"(secret)","own":"(secret)"}. Log: `)
	assert.NotContains(t, message, "\x1b")
	assert.Equal(t, "/guest/shop/pay", failed.Entity)
	assert.Empty(t, failed.PassedChecks)
	assert.Equal(t, status.InProgressStatus, n.kstatus(function))
	n.eventually("the failure is an event", func() bool { return strings.Contains(n.kubectl("get", "events"), "CheckFailed") })
	assert.NotContains(t, n.kubectl("get", "events", "-o", "yaml"), "hunter2")
	n.eventually("it is retried", func() bool { return len(n.whisk.seen(invocations)) > 2 })
	assert.Len(t, n.whisk.seen("^PUT actions/"), 1)

	// A request is answered, although the function stays as it is.
	n.sync(function)

	applyPackage("EUR")
	n.awaitReady("Package/shop", function)
	passed := n.status(function).PassedChecks
	require.NotEmpty(t, passed)

	// Nothing is invoked at rest, or after a restart.
	n.whisk.reset()
	n.awaitRelists(2)
	n.kill()
	n.start()
	n.eventually("the new operator has read the function", func() bool { return len(n.whisk.seen("^GET actions/shop/pay")) > 0 })
	n.awaitRelists(2)
	assert.Empty(t, n.whisk.seen(writes))

	n.sync(function)
	assert.NotEmpty(t, n.whisk.seen(invocations), "on request")

	n.whisk.reset()
	applyFunction("{name: renamed, expect: {currency: EUR}}")
	n.awaitReady(function)
	assert.Equal(t, []string{"POST actions/shop/pay"}, n.whisk.seen(writes), "after a change to the checks")
	passed = n.status(function).PassedChecks

	n.whisk.reset()
	n.apply("Secret/own", "stringData: {own: hunter2-rotated}")
	n.eventually("the new secret has passed", func() bool { return n.status(function).PassedChecks != passed })
	assert.Equal(t, []string{"PUT actions/shop/pay", "POST actions/shop/pay"}, n.whisk.seen(writes))

	// A function that fails its checks is still cleaned up.
	applyFunction("{expect: {currency: GBP}}")
	n.await(function, "CheckFailed", "GBP")
	n.delete(function)
	n.awaitGone(function)
	assert.Equal(t, []string{"packages/shop"}, n.whisk.entities())
}

func TestProjectPrunesNothingAfterAFailedCheck(t *testing.T) {
	t.Parallel()
	n, repo := newProject(t, "prune: true")
	deployed := n.project().LastAppliedRevision
	n.apply("Secret/own", "stringData: {own: hunter2-own}")
	renamed := func(expected string) string {
		return manifest("Function/renamed", leaky+", parametersFrom: [{secretRef: {name: own}}], "+
			"checks: [{parameters: {qty: 1}, expect: {qty: "+expected+"}}]")
	}
	repo.Push(map[string]string{
		"app/directory.yaml": renamed("2"),
		"app/sound.yaml":     manifest("Function/sound", echo+", checks: [{}]"),
	})
	n.await(theProject, "CheckFailed", "Pruning waits")
	failed := n.project()
	n.awaitEvents("CheckFailed: " + failed.LastAttemptedRevision)
	assert.Equal(t, deployed, failed.LastAppliedRevision)
	require.Len(t, failed.Errors, 1)
	assert.Contains(t, failed.Errors[0], "app/directory.yaml:4: check 1 of function renamed failed")
	assert.Contains(t, failed.Errors[0], `Got: {"own":"(secret)","qty":1}`)
	n.eventually("it is retried", func() bool { return len(n.whisk.seen("^POST actions/renamed")) > 2 })
	assert.Len(t, n.whisk.seen("^POST actions/sound"), 1, "what has passed is not run again")
	assert.Empty(t, n.whisk.seen("^DELETE "))

	n.await(theProject, "Deployed", repo.Push(map[string]string{"app/directory.yaml": renamed("1")}))
	assert.Equal(t, []string{"DELETE actions/directory"}, n.whisk.seen("^DELETE "))
	assert.Empty(t, n.project().Errors)

	// Neither a restart nor an unrelated commit invokes anything.
	n.whisk.reset()
	n.kill()
	n.start()
	n.await(theProject, "Deployed", repo.Push(map[string]string{"README": "unrelated"}))
	assert.Empty(t, n.whisk.seen(writes))

	n.sync(theProject)
	assert.Subset(t, n.whisk.seen(invocations), []string{"POST actions/renamed", "POST actions/sound"})
}
