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

// renameMain makes the CRDs in a directory stand for older ones, in which a Function lacks the field main.
func renameMain(t *testing.T, crds string) {
	t.Helper()
	file := filepath.Join(crds, "wskctl.dev_functions.yaml")
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Contains(t, string(text), " main:\n")
	require.NoError(t, os.WriteFile(file, bytes.ReplaceAll(text, []byte(" main:\n"), []byte(" entry:\n")), 0o644))
}

func hasMain(t *testing.T, c *testcluster.Cluster) bool {
	t.Helper()
	return kubectl(t, c, "get", "crd", "functions.wskctl.dev", "-o", "jsonpath={..spec.properties.main.type}") == "string"
}

func TestHelmFromInstallToUninstall(t *testing.T) {
	c, err := testcluster.Start(t.Context(), testcluster.Options{Empty: true})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Stop()) })
	chart := manifests(t, "chart")
	namespace := c.Namespace(t)
	older := filepath.Join(copyManifests(t), "chart")
	renameMain(t, filepath.Join(older, "files", "crds"))

	helm(t, c, "install", "wskctl", older, "--create-namespace")
	require.False(t, hasMain(t, c))
	helm(t, c, "upgrade", "wskctl", chart, "--set=podDisruptionBudget.enabled=true")
	require.True(t, hasMain(t, c), "an upgrade updates the CRDs")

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

func TestHelmTakesOverFromKubectl(t *testing.T) {
	c, err := testcluster.Start(t.Context(), testcluster.Options{Empty: true})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Stop()) })
	dir := copyManifests(t)
	renameMain(t, filepath.Join(dir, "crds"))
	kubectl(t, c, "apply", "-k", dir)
	kubectl(t, c, "wait", "--for=condition=Established", "crd", "--all")
	createNamed(t, c, "default", "Trigger/kept", "{}")

	kubectl(t, c, "-n", testcluster.OperatorNamespace, "delete", "deployment", "wskctl-operator")
	helm(t, c, "install", "wskctl", manifests(t, "chart"), "--take-ownership", "--force-conflicts")
	assert.True(t, hasMain(t, c))
	kubectl(t, c, "-n", testcluster.OperatorNamespace, "get", "deployment", "wskctl-operator")

	helm(t, c, "uninstall", "wskctl")
	assert.Equal(t, "kept", kubectl(t, c, "-n", "default", "get", "wsktrigger", "-o", "jsonpath={..metadata.name}"))
}
