package operator_test

import (
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
)

func TestConnectionPublishesTheCatalogAndIsHeldWhileInUse(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	n.whisk.must(http.MethodPut, "packages/mine", `{"publish":true}`)
	n.whisk.must(http.MethodPut, "actions/mine/changes", `{"exec":{"kind":"nodejs:20","code":"//"},"annotations":[{"key":"feed","value":true}]}`)
	n.connect("1h")
	n.await("Connection/default", "Connected", "namespace guest")
	var connection v1alpha1.Connection
	require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(n.get("Connection/default").Object, &connection))
	assert.Equal(t, "guest", connection.Status.Namespace)
	assert.Contains(t, connection.Status.Runtimes, "nodejs:20")
	assert.Equal(t, v1alpha1.LimitRange{Min: 128, Max: 512}, connection.Status.Limits["memory"])
	assert.Equal(t, []v1alpha1.SharedPackage{
		{Name: "/guest/mine", Feeds: []string{"changes"}},
		{Name: "/whisk.system/alarms", Feeds: []string{"alarm", "interval", "once"}},
	}, connection.Status.SharedPackages)

	n.apply("Trigger/t", "")
	n.awaitReady("Trigger/t")
	n.delete("Connection/default")
	n.await("Connection/default", "Deleting", "Trigger t")
	n.delete("Trigger/t")
	n.awaitGone("Connection/default")
}

func TestNewKeyMovesTheFeeds(t *testing.T) {
	t.Parallel()
	n, _ := newShop(t, "1h")
	n.useKey("wrong:hunter2")
	n.await("Connection/default", "InvalidCredentials", `rejected the key from Secret "openwhisk"`)

	n.whisk.answer(http.StatusOK, `["someone-else"]`)
	n.useKey("stranger:hunter2")
	n.await("Connection/default", "NamespaceChanged", "someone-else")
	n.whisk.recover()

	n.useKey(secondKey)
	n.eventually("the trigger is rewritten", func() bool { return n.status("Trigger/hourly").Version == "0.0.2" })
	assert.True(t, n.whisk.alarm("READ", "hourly", secondKey))
	assert.False(t, n.whisk.alarm("READ", "hourly", firstKey))
	assert.Equal(t, "0.0.1", n.status("Function/checkout").Version)
}

func TestAddressPolicyCoversHostsAndCode(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	const code = "function main() { return {} }"
	// Our own server, on a loopback address that --allow-cidr does not name.
	barred := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the policy was passed") }))
	barred.Listener.Close()
	var err error
	barred.Listener, err = new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.2:0")
	require.NoError(t, err)
	barred.Start()
	defer barred.Close()
	files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/away.js" {
			http.Redirect(w, r, barred.URL, http.StatusFound)
		}
		fmt.Fprint(w, code+strings.TrimPrefix(r.URL.Path, "/f.js"))
	}))
	defer files.Close()

	n.connect("1h")
	n.apply("Connection/barred", fmt.Sprintf("spec: {apihost: %q, secretRef: {name: openwhisk}}", barred.URL))
	n.await("Connection/barred", "Refused", "--allow-cidr")
	from := func(url string) {
		n.apply("Function/f", fmt.Sprintf(`spec: {code: {url: %q, sha256: "%x"}}`, url, sha256.Sum256([]byte(code))))
	}
	for url, says := range map[string]string{barred.URL + "/f.js": "--allow-cidr", files.URL + "/away.js": "--allow-cidr", files.URL + "/other.js": "not the declared one"} {
		from(url)
		n.await("Function/f", "InvalidSpec", says)
	}
	from(files.URL + "/f.js")
	n.awaitReady("Function/f")
}

func TestSecretsStayInTheirNamespaceAndSelector(t *testing.T) {
	t.Parallel()
	n := newTenant(t, "--secret-selector", "wskctl=yes")
	neighbour := &tenant{T: t, namespace: cluster.Namespace(t)}
	neighbour.apply("Secret/payments", "metadata: {labels: {wskctl: 'yes'}}, stringData: {token: hunter2}")
	n.connect("1h")
	n.await("Connection/default", waits, "selector")
	n.patch("Secret/openwhisk", `{"metadata":{"labels":{"wskctl":"yes"}}}`)

	n.apply("Secret/payments", "stringData: {token: hunter2}")
	n.apply("Package/p", "spec: {parametersFrom: [{secretRef: {name: payments}}]}")
	n.await("Package/p", waits, "selector")
	n.apply("Package/p", fmt.Sprintf("spec: {parametersFrom: [{secretRef: {name: ../../%s/secrets/payments}}]}", neighbour.namespace))
	n.await("Package/p", "InvalidSpec", "no valid name")
	assert.Empty(t, n.whisk.seen(writes))
}
