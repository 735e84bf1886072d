package operator_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wskctl/wskctl/pkg/internal/testgit"
)

const (
	echoCode = "function main(p) { return {echo: p} }\n"

	wskdeployShop = `project:
  name: shop
  packages:
    shop:
      inputs:
        currency: ${CURRENCY:-EUR}
      actions:
        checkout:
          function: checkout.js
          runtime: ${RUNTIME:-nodejs:default}
          web: true
          inputs:
            token: Bearer ${PAYMENTS_TOKEN}
      triggers:
        hourly: {}
      rules:
        settle: {trigger: hourly, action: checkout}
      apis:
        shop:
          shop:
            pay:
              checkout: {method: GET}
`
)

// assertEventsKeepSecrets completes the tenant's own checks, of every status and the log.
func (n *tenant) assertEventsKeepSecrets() {
	var events string
	n.eventually("the events arrive", func() bool {
		events = n.kubectl("get", "events", "-o", "yaml")
		return strings.Contains(events, "is deployed")
	})
	assert.NotContains(n, events, "hunter2")
}

func TestAWskdeployProjectTakesItsVariables(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	repo := testgit.New(t)
	repo.Push(map[string]string{"manifest.yaml": wskdeployShop, "checkout.js": echoCode})
	n.connect("1h")
	// The operator's own environment has this variable.
	n.followOnce(repo, "")
	n.await(theProject, "InvalidSpec", "PAYMENTS_TOKEN (manifest.yaml:13)")

	n.apply("ConfigMap/settings", "data: {CURRENCY: CHF}")
	n.followOnce(repo, `variablesFrom: [{configMapRef: {name: settings}}, {secretRef: {name: payments}, key: token, as: PAYMENTS_TOKEN, optional: true},
		{secretRef: {name: overrides}, optional: true}]`)
	n.await(theProject, waits, "variables are not set: PAYMENTS_TOKEN")
	assert.Empty(t, n.whisk.seen(writes))

	n.apply("Secret/payments", "stringData: {token: hunter2-a}")
	n.awaitReady(theProject)
	assert.True(t, n.whisk.shows("packages/shop", "CHF")())
	assert.Contains(t, n.whisk.must(http.MethodGet, managed+"/shop/pay", ""), "Bearer hunter2-a")

	n.whisk.reset()
	n.apply("Secret/overrides", "stringData: {PAYMENTS_TOKEN: hunter2-b}")
	n.eventually("the later source wins", n.whisk.shows("actions/shop/checkout", "Bearer hunter2-b"))
	n.awaitReady(theProject)
	assert.Equal(t, []string{"PUT actions/shop/checkout"}, n.whisk.seen(writes))
	n.apply("ConfigMap/settings", "data: {CURRENCY: USD}")
	n.eventually("the ConfigMap is followed", n.whisk.shows("packages/shop", "USD"))
	n.delete("Secret/overrides")
	n.eventually("the earlier source is back", n.whisk.shows("actions/shop/checkout", "Bearer hunter2-a"))

	n.apply("Secret/overrides", "stringData: {RUNTIME: hunter2-runtime}")
	n.await(theProject, "InvalidSpec", "(secret)")
	n.assertEventsKeepSecrets()
	assert.EqualValues(t, 1, repo.Clones.Load())
}

func TestAProjectTakesOverFromWskdeploy(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	repo := testgit.New(t)
	repo.Push(map[string]string{"manifest.yaml": wskdeployShop, "checkout.js": echoCode})
	const code = `"exec":{"kind":"nodejs:default","code":"// old"},`
	synced := func(project, path, members string) {
		n.whisk.must(http.MethodPut, path+"?overwrite=true", fmt.Sprintf(
			`{%s"annotations":[{"key":"whisk-managed","value":{"projectName":%q,"projectHash":"0a","file":"manifest.yaml","projectDeps":[]}}]}`, members, project))
	}
	synced("shop", "packages/shop", "")
	synced("other", "actions/shop/checkout", code)
	synced("shop", "actions/shop/dropped", code)
	synced("other", "actions/theirs", code)
	synced("shop", "triggers/hourly", "")
	synced("shop", "rules/settle", `"trigger":"/_/hourly","action":"/_/shop/checkout",`)
	n.whisk.addRoute("/shop", "/pay")
	n.connect("1h")
	n.apply("Secret/variables", "stringData: {PAYMENTS_TOKEN: hunter2}")
	const variables = "variablesFrom: [{secretRef: {name: variables}}]"
	n.followOnce(repo, variables)
	n.await(theProject, "OwnershipConflict", "other")
	assert.Empty(t, n.whisk.seen(writes))

	synced("shop", "actions/shop/checkout", code)
	n.sync(theProject)
	n.awaitReady(theProject)
	assert.Empty(t, n.whisk.seen("^DELETE "))
	assert.EqualValues(t, 1, n.project().Counts.Leftover)
	assert.True(t, n.whisk.shows("rules/settle", `"status":"active"`)())
	assert.True(t, n.whisk.shows("actions/shop/checkout", "Project/shop")())
	assert.True(t, n.whisk.gatewayHas("Project/shop")())

	n.whisk.reset()
	n.followOnce(repo, "prune: true, "+variables)
	n.awaitReady(theProject)
	assert.Equal(t, []string{"DELETE actions/shop/dropped"}, n.whisk.seen(writes))

	n.delete(theProject)
	n.awaitGone(theProject)
	assert.Equal(t, []string{"actions/theirs"}, n.whisk.entities())
	assert.Empty(t, n.whisk.apis())
}

func TestADirectoryProjectTakesItsVariables(t *testing.T) {
	t.Parallel()
	for format, files := range map[string]map[string]string{
		"DigitalOcean": {
			"packages/shop/checkout.js": echoCode,
			"project.yml": `packages:
  - name: shop
    functions:
      - name: checkout
        runtime: nodejs:default
        parameters:
          token: ${PAYMENTS_TOKEN}
          currency: ${CURRENCY}
`,
		},
		"OpenServerless": {
			"packages/shop/checkout.js": "//--kind nodejs:default\n//--web true\n//--param token $PAYMENTS_TOKEN\n//--param currency $CURRENCY\n" + echoCode,
		},
	} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			n := newTenant(t)
			repo := testgit.New(t)
			files[".env"] = "CURRENCY=EUR\n"
			repo.Push(files)
			n.whisk.must(http.MethodPut, "packages/shop", "{}")
			n.connect("1h")
			n.apply("Secret/variables", "stringData: {UNUSED: hunter2}")
			n.followOnce(repo, "variablesFrom: [{secretRef: {name: variables}}]")
			n.await(theProject, waits, "variables are not set: PAYMENTS_TOKEN")
			assert.Empty(t, n.whisk.seen(writes))

			n.apply("Secret/variables", "stringData: {PAYMENTS_TOKEN: hunter2}")
			n.awaitReady(theProject)
			answer := n.whisk.must(http.MethodGet, "/api/v1/web/guest/shop/checkout.json", "")
			assert.Contains(t, answer, `"token":"hunter2"`)
			assert.Contains(t, answer, `"currency":"EUR"`)
			assert.True(t, n.whisk.shows("packages/shop", "Project/shop")(), "the unmarked package is adopted")

			n.apply("Secret/variables", "stringData: {PAYMENTS_TOKEN: hunter2, CURRENCY: CHF}")
			n.eventually("a source wins over the env file", n.whisk.shows("actions/shop/checkout", "CHF"))
			n.assertEventsKeepSecrets()
		})
	}
}

func TestAProjectOfIBMsResources(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	repo := testgit.New(t)
	repo.Push(map[string]string{"checkout.yaml": `apiVersion: ibmcloud.ibm.com/v1alpha1
kind: Function
metadata: {name: checkout}
spec:
  runtime: nodejs:default
  code: "function main(p) { return p }"
  parameters:
    - name: token
      valueFrom: {secretKeyRef: {name: payments, key: token}}
`})
	n.connect("1h")
	n.followOnce(repo, "")
	n.await(theProject, waits, `Secret "payments" does not exist`)
	n.apply("Secret/payments", "stringData: {token: hunter2}")
	n.awaitReady(theProject)
	assert.True(t, n.whisk.shows("actions/checkout", "hunter2")())
	n.assertEventsKeepSecrets()
}
