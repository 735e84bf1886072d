package install

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/testcluster"
	"github.com/wskctl/wskctl/pkg/sandbox"
)

// connect starts a sandbox, makes a namespace's default Connection to it, and returns its URL.
func connect(t *testing.T, c *testcluster.Cluster, namespace string) string {
	t.Helper()
	box, err := sandbox.New(sandbox.Options{})
	require.NoError(t, err)
	server := httptest.NewServer(box)
	t.Cleanup(func() {
		assert.NoError(t, box.Close())
		server.Close()
	})
	kubectl(t, c, "-n", namespace, "create", "secret", "generic", "openwhisk", "--from-literal=auth="+box.Auth())
	createNamed(t, c, namespace, "Connection/default", fmt.Sprintf("{apihost: %q, secretRef: {name: openwhisk}}", server.URL))
	return server.URL
}

// createNamed takes "Kind/name".
func createNamed(t *testing.T, c *testcluster.Cluster, namespace, id, spec string) {
	t.Helper()
	kind, name, _ := strings.Cut(id, "/")
	object := resource(t, namespace, kind, spec)
	object.SetName(name)
	require.NoError(t, c.Client.Create(t.Context(), object))
}

func TestEachResourceHasAReadinessMetricUntilItGoes(t *testing.T) {
	namespace := cluster.Namespace(t)
	connect(t, cluster, namespace)
	createNamed(t, cluster, namespace, "Package/fine", "{}")
	createNamed(t, cluster, namespace, "Function/wrong", `{runtime: "cobol:85", code: {inline: x}}`)
	createNamed(t, cluster, namespace, "Trigger/paused", "{suspend: true}")
	createNamed(t, cluster, namespace, "Rule/early", "{trigger: absent, function: absent}")
	createNamed(t, cluster, namespace, "API/early", "{basePath: /a, routes: [{path: /b, function: absent}]}")
	createNamed(t, cluster, namespace, "Project/paused", `{suspend: true, source: {git: {url: "https://git.invalid/repo"}}}`)
	p := startPod(t, cluster, "--namespace="+namespace, "--allow-cidr=127.0.0.1/32", "--log-level=error")
	kubectl(t, cluster, "create", "clusterrolebinding", namespace, "--clusterrole=wskctl-metrics-reader", "--serviceaccount="+namespace+":scraper")
	token := tokenOf(t, cluster, namespace, "scraper")

	series := func(kind, name, state, reason string, value int) string {
		return fmt.Sprintf("wskctl_resource_ready{kind=%q,name=%q,namespace=%q,reason=%q,state=%q} %d", kind, name, namespace, reason, state, value)
	}
	var scraped string
	awaitSeries := func(want ...string) {
		t.Helper()
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			scraped = p.await(t, "https://"+p.addresses["metrics"]+"/metrics", token, http.StatusOK)
			var got []string
			for line := range strings.SplitSeq(scraped, "\n") {
				if strings.HasPrefix(line, "wskctl_resource_ready{") {
					got = append(got, line)
				}
			}
			assert.ElementsMatch(c, want, got)
		}, patience, tick)
	}
	connected := series("Connection", "default", "Ready", "Connected", 1)
	awaitSeries(
		connected,
		series("Package", "fine", "Ready", "Deployed", 1),
		series("Function", "wrong", "Stalled", "InvalidSpec", 0),
		series("Trigger", "paused", "Suspended", "Suspended", 0),
		series("Rule", "early", "Reconciling", "DependencyNotReady", 0),
		series("API", "early", "Reconciling", "DependencyNotReady", 0),
		series("Project", "paused", "Suspended", "Suspended", 0),
	)
	// The alerts rely on this metric of controller-runtime.
	assert.Regexp(t, `leader_election_master_status\{name="wskctl-operator.*"\} 1`, scraped)

	kubectl(t, cluster, "-n", namespace, "patch", "wsktrigger", "paused", "--type=merge", "-p", `{"spec": {"suspend": false}}`)
	kubectl(t, cluster, "-n", namespace, "delete", "wskpkg,wskfn,wskrule,wskapi,projects.wskctl.dev", "--all")
	awaitSeries(connected, series("Trigger", "paused", "Ready", "Deployed", 1))
}
