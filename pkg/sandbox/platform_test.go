package sandbox_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/sandbox"
)

func TestEachPlatformDescribesItselfAtOnePath(t *testing.T) {
	for platform, want := range map[sandbox.Platform]struct{ path, node, limits string }{
		sandbox.Apache:         {"/", "nodejs:20", `{"timeout":60000,"memory":256,"logs":10,"concurrency":1}`},
		sandbox.Adobe:          {"/", "nodejs:22", `{"timeout":60000,"memory":256,"logs":10,"concurrency":200}`},
		sandbox.DigitalOcean:   {"/api/v1", "nodejs:18", `{"timeout":3000,"memory":256,"logs":256,"concurrency":1}`},
		sandbox.OpenServerless: {"/api/info", "nodejs:21", `{"timeout":60000,"memory":256,"logs":10,"concurrency":1}`},
	} {
		b := startWith(t, sandbox.Options{Platform: platform})
		for _, path := range []string{"/", "/api/v1", "/api/info"} {
			assert.Equal(t, path == want.path, strings.Contains(b.get(path).Body.String(), `"runtimes"`), "%s at %s", platform, path)
		}
		assert.Equal(t, "true", b.get(want.path).member("sandbox"))
		b.function("a", "nodejs", echo)
		assert.Contains(t, b.get("actions/a").member("exec"), want.node)
		assert.JSONEq(t, want.limits, b.get("actions/a").member("limits"))
	}
}

func TestDigitalOceansLimits(t *testing.T) {
	b := startWith(t, sandbox.Options{Platform: sandbox.DigitalOcean})
	b.function("a", "nodejs", "function main() { console.log('x'.repeat(2000)) }", `"limits":{"timeout":900000,"memory":1024,"logs":1}`)
	assert.Equal(t, []string{"stderr: Logs were truncated because the total bytes size exceeds the limit of 1024 bytes."}, b.activate("a", "").lines())
	b.call(http.MethodPut, "actions/a?overwrite=true", `{"limits":{"logs":257}}`).
		refused(http.StatusBadRequest, "requirement failed: log size 257 KB exceeds allowed threshold of 256 KB")
	b.call(http.MethodPut, "actions/b", `{"exec":{"kind":"nodejs:20","code":"x"}}`).has(http.StatusBadRequest)
}

func TestOnlyDigitalOceanDescribesTheRequestAsHTTP(t *testing.T) {
	t.Parallel()
	const (
		code    = "function main({http}) { return {http: http && {...http, headers: http.headers.host}} }"
		limited = `"limits":{"timeout":60000}`
	)
	b := startWith(t, sandbox.Options{Platform: sandbox.DigitalOcean})
	b.function("a", "nodejs", code, webExport, limited)
	b.get("/api/v1/web/guest/default/a.json/x").is(http.StatusOK, `{"http":{"method":"GET","path":"/x","headers":"example.com"}}`)
	b.function("a", "nodejs", code, `"annotations":[{"key":"raw-http","value":true}]`)
	b.post("/api/v1/web/guest/default/a.json?q=1", "{}").
		is(http.StatusOK, `{"http":{"method":"POST","path":"","headers":"example.com","queryString":"q=1","body":"e30=","isBase64Encoded":true}}`)

	b = start(t)
	b.function("a", "nodejs", code, webExport)
	b.get("/api/v1/web/guest/default/a.json").is(http.StatusOK, `{}`)
}

func TestKeysHaveThePlatformsForm(t *testing.T) {
	server, err := sandbox.New(sandbox.Options{Platform: sandbox.DigitalOcean})
	require.NoError(t, err)
	assert.Regexp(t, "^dof_v1_", server.Auth())
	require.NoError(t, server.Close())

	_, err = sandbox.New(sandbox.Options{Platform: sandbox.DigitalOcean, Auth: "me:secret"})
	require.ErrorContains(t, err, "must start with dof_v1_")
	_, err = sandbox.New(sandbox.Options{Platform: "aws"})
	require.ErrorContains(t, err, "[apache adobe digitalocean openserverless]")
}

func TestNoThrottle(t *testing.T) {
	b := startWith(t, sandbox.Options{NoThrottle: true, InvocationsPerMinute: 1, FiresPerMinute: 1})
	b.put("triggers/t", "{}")
	b.function("a", "go", "package main")
	for range 100 {
		b.post("actions/a", "").has(http.StatusAccepted)
		b.post("triggers/t", "").has(http.StatusNoContent)
	}
}
