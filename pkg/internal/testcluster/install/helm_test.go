package install

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/testcluster"
	"github.com/wskctl/wskctl/pkg/internal/testcluster/assets"
)

func helm(t *testing.T, c *testcluster.Cluster, args ...string) {
	t.Helper()
	stdout(t, tool(t, assets.Helm, append(args, "--kubeconfig", c.Kubeconfig, "--namespace", testcluster.OperatorNamespace)...))
}

// olderChart returns a chart whose Function lacks the field main.
func olderChart(t *testing.T) string {
	t.Helper()
	chart := filepath.Join(copyManifests(t), "chart")
	file := filepath.Join(chart, "files", "crds", "wskctl.dev_functions.yaml")
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Contains(t, string(text), " main:\n")
	require.NoError(t, os.WriteFile(file, bytes.ReplaceAll(text, []byte(" main:\n"), []byte(" entry:\n")), 0o644))
	return chart
}

func TestHelmFromInstallToUninstall(t *testing.T) {
	c, err := testcluster.Start(t.Context(), testcluster.Options{Empty: true})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Stop()) })
	chart := manifests(t, "chart")
	namespace := c.Namespace(t)
	mainType := func() string {
		return kubectl(t, c, "get", "crd", "functions.wskctl.dev", "-o", "jsonpath={..spec.properties.main.type}")
	}

	helm(t, c, "install", "wskctl", olderChart(t), "--create-namespace")
	require.Empty(t, mainType())
	helm(t, c, "upgrade", "wskctl", chart, "--set=podDisruptionBudget.enabled=true")
	require.Equal(t, "string", mainType(), "an upgrade updates the CRDs")

	kubectl(t, c, "wait", "--for=condition=Established", "crd", "--all")
	c.OperatorKubeconfig, err = c.KubeconfigOf(t.Context(), testcluster.OperatorNamespace, testcluster.OperatorServiceAccount)
	require.NoError(t, err)
	p := startPod(t, c, "--allow-cidr=127.0.0.1/32", "--log-level=error")
	server := connect(t, c, namespace)
	createNamed(t, c, namespace, "Function/hello", `{web: true, runtime: "nodejs:default", code: {inline: "function main() { return {body: 'still here'} }"}}`)
	kubectl(t, c, "-n", namespace, "wait", "--for=condition=Ready", "wskfn/hello", "--timeout=1m")
	identity := func() string {
		return kubectl(t, c, "-n", namespace, "get", "wskfn/hello", "-o", "jsonpath={.metadata.uid} {.metadata.deletionTimestamp} {.status.version}")
	}
	before := identity()

	// The operator runs on, as its Pod does for a while.
	helm(t, c, "uninstall", "wskctl")
	assert.Empty(t, kubectl(t, c, "get", "clusterrole,clusterrolebinding,role,rolebinding,deployment,service,pdb", "-A", "-l", "app.kubernetes.io/part-of=wskctl", "-o", "name"))
	assert.Equal(t, before, identity())
	_ = p.stop() // Without its account, it cannot give up its lease.
	assert.Equal(t, "still here", p.await(t, server+"/api/v1/web/guest/default/hello", "", http.StatusOK))

	// The CRDs that stayed do not stand in the way.
	helm(t, c, "install", "wskctl", chart)
	assert.Equal(t, before, identity())
}
