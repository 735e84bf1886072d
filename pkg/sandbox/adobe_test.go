package sandbox_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wskctl/wskctl/pkg/sandbox"
)

func startAdobe(t *testing.T) harness {
	t.Helper()
	return startWith(t, sandbox.Options{Platform: sandbox.Adobe})
}

func TestAdobesLimits(t *testing.T) {
	b := startAdobe(t)
	b.put("actions/a", `{"exec":{"kind":"nodejs:24","code":"x"},"limits":{"timeout":10800000,"memory":4096,"concurrency":500}}`)
	b.call(http.MethodPut, "actions/a?overwrite=true", `{"limits":{"concurrency":501}}`).
		refused(http.StatusBadRequest, "requirement failed: concurrency 501 exceeds allowed threshold of 500")
	b.call(http.MethodPut, "actions/b", `{"exec":{"kind":"python:default","code":"x"}}`).has(http.StatusBadRequest)
	b.get("actions?limit=50").has(http.StatusOK)
	b.get("actions?limit=51").has(http.StatusBadRequest)
}

func TestAdobesValidatorsWantBothHeaders(t *testing.T) {
	t.Parallel()
	b := startAdobe(t)
	b.function("inner", "nodejs", "function main({name}) { return {body: {name, hasKey: !!process.env.__OW_API_KEY}} }")
	for _, validator := range []string{"/adobeio/shared-validators-v1/headless-v2", "/adobeio-stage/shared-validators-v1/app-registry"} {
		b.put("actions/outer", `{"exec":{"kind":"sequence","components":["`+validator+`","/_/inner"]},`+webExport+`}`)
		r := b.request(http.MethodGet, "/api/v1/web/guest/default/outer?name=Ada", "")
		r.Header.Del("Authorization")
		b.serve(r).is(http.StatusUnauthorized, `{"error":"cannot authorize request, reason: missing authorization header"}`)
		r.Header.Set("Authorization", "Bearer anything")
		b.serve(r).is(http.StatusUnauthorized, `{"error":"cannot authorize request, reason: missing x-gw-ims-org-id header"}`)
		r.Header.Set("X-Gw-Ims-Org-Id", "any")
		b.serve(r).is(http.StatusOK, `{"name":"Ada","hasKey":true}`)
	}
}

func TestOnlyAdobeHasValidators(t *testing.T) {
	const validator = "/api/v1/namespaces/adobeio/actions/shared-validators-v1/headless-v2"
	startAdobe(t).get(validator).has(http.StatusOK)
	startAdobe(t).call(http.MethodDelete, validator, "").has(http.StatusForbidden)
	start(t).get(validator).has(http.StatusForbidden)
}

func TestOnlyAdobeWithholdsCode(t *testing.T) {
	const withheld = `"annotations":[{"key":"disable-download","value":true}]`
	b := startAdobe(t)
	b.function("a", "nodejs", "private", withheld)
	b.get("actions/a").has(http.StatusForbidden)
	b.get("actions/a?code=false").has(http.StatusOK)
	for _, change := range []string{`{"annotations":[{"key":"disable-download","value":false}]}`, `{"delAnnotations":["disable-download"]}`} {
		assert.NotContains(t, b.call(http.MethodPut, "actions/a?overwrite=true", change).has(http.StatusOK).Body.String(), "private")
		b.get("actions/a").has(http.StatusForbidden)
	}
	assert.NotContains(t, b.call(http.MethodDelete, "actions/a", "").has(http.StatusOK).Body.String(), "private")

	b = start(t)
	b.function("a", "nodejs", "private", withheld)
	assert.Contains(t, b.get("actions/a").member("exec"), "private")
}

func TestAdobesGatewayNeedsNoToken(t *testing.T) {
	const list = "/api/v1/web/whisk.system/apimgmt/getApi"
	startAdobe(t).get(list).is(http.StatusOK, `{"apis":[]}`)
	start(t).get(list).has(http.StatusBadGateway)
}
