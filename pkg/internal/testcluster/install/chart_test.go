package install

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/wskctl/wskctl/pkg/internal/testcluster"
	"github.com/wskctl/wskctl/pkg/internal/testcluster/assets"
	"github.com/wskctl/wskctl/pkg/operator"
)

const (
	theDeployment = "Deployment/wskctl-operator"
	theNamespace  = "Namespace/" + testcluster.OperatorNamespace
	// devImage has the chart run the image that the kustomization names.
	devImage = "--set=image.repository=wskctl-operator"
	// allOptions turns on the objects that the chart leaves out by default.
	allOptions = "--set=replicas=2,podDisruptionBudget.enabled=true,serviceMonitor.enabled=true,prometheusRule.enabled=true"
)

// tool returns a command that has none of the user's settings, and so cannot reach their cluster.
func tool(t *testing.T, program string, args ...string) *exec.Cmd {
	t.Helper()
	path, err := assets.Find(t.Context(), program, os.Stderr)
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Env = []string{"HOME=" + t.TempDir()}
	return cmd
}

// stdout runs a command that must succeed.
func stdout(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	require.NoError(t, err, "%s\n%s%s", cmd, output, &stderr)
	return output
}

// copyManifests returns a copy that a test may change. Reading the files also makes go test notice when they change.
func copyManifests(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "manifests")
	require.NoError(t, os.CopyFS(dir, os.DirFS(manifests(t, "."))))
	return dir
}

// objects maps "Kind/name" to an object.
type objects map[string]*unstructured.Unstructured

func decodeObjects(t *testing.T, text []byte) objects {
	t.Helper()
	all := objects{}
	decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(text))
	for {
		object := &unstructured.Unstructured{}
		err := decoder.Decode(&object.Object)
		if errors.Is(err, io.EOF) {
			return all
		}
		require.NoError(t, err)
		if object.Object != nil {
			id := object.GetKind() + "/" + object.GetName()
			require.NotContains(t, all, id)
			all[id] = object
		}
	}
}

func (o objects) pod(t *testing.T) corev1.PodTemplateSpec {
	t.Helper()
	var deployment appsv1.Deployment
	require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(o[theDeployment].Object, &deployment, true))
	return deployment.Spec.Template
}

func renderChart(t *testing.T, chart string, flags ...string) objects {
	t.Helper()
	args := append([]string{"template", "wskctl", chart, "--namespace", testcluster.OperatorNamespace}, flags...)
	return decodeObjects(t, stdout(t, tool(t, assets.Helm, args...)))
}

// assertSameInstall allows for two differences: Helm makes the namespace itself, and is told to keep the CRDs.
func assertSameInstall(t *testing.T, kustomized, chart objects) {
	t.Helper()
	require.Contains(t, kustomized, theNamespace)
	delete(kustomized, theNamespace)
	for id, want := range kustomized {
		if want.GetKind() == "CustomResourceDefinition" {
			require.NoError(t, unstructured.SetNestedField(want.Object, "keep", "metadata", "annotations", "helm.sh/resource-policy"))
		}
		assert.Equal(t, want, chart[id], "%s differs; run make chart-files, or correct the chart's template", id)
	}
	assert.Len(t, chart, len(kustomized))
}

func TestTheChartRendersWhatTheKustomizationDoes(t *testing.T) {
	dir := copyManifests(t)
	chart := filepath.Join(dir, "chart")
	stdout(t, tool(t, assets.Helm, "lint", "--strict", chart, allOptions))
	assertSameInstall(t, decodeObjects(t, stdout(t, tool(t, assets.Kubectl, "kustomize", dir))), renderChart(t, chart, devImage))

	overlay := filepath.Join(dir, "..", "overlay")
	require.NoError(t, os.Mkdir(overlay, 0o755))
	kustomization := "resources: [../manifests, ../manifests/monitoring]\ncomponents: [../manifests/high-availability]\n"
	require.NoError(t, os.WriteFile(filepath.Join(overlay, "kustomization.yaml"), []byte(kustomization), 0o644))
	assertSameInstall(t, decodeObjects(t, stdout(t, tool(t, assets.Kubectl, "kustomize", overlay))), renderChart(t, chart, devImage, allOptions))
}

func TestTheChartStaysInItsNamespace(t *testing.T) {
	// YAML would take this name for a number.
	const namespace = "123"
	all := renderChart(t, filepath.Join(copyManifests(t), "chart"), allOptions, "--namespace="+namespace)
	for id, object := range all {
		text, err := object.MarshalJSON()
		require.NoError(t, err)
		assert.NotContains(t, string(text), testcluster.OperatorNamespace, id)
		if !strings.HasPrefix(id, "Cluster") && !strings.HasPrefix(id, "CustomResourceDefinition") {
			assert.Equal(t, namespace, object.GetNamespace(), id)
		}
	}
}

func TestTheChartsValuesReachItsObjects(t *testing.T) {
	all := renderChart(t, filepath.Join(copyManifests(t), "chart"), allOptions, "--values=testdata/values.yaml")
	text, err := os.ReadFile("testdata/pod.yaml")
	require.NoError(t, err)
	want := renderChart(t, manifests(t, "chart")).pod(t)
	require.NoError(t, yaml.UnmarshalStrict(text, &want))
	assert.Equal(t, want, all.pod(t))

	// With --help, the operator parses its flags and stops.
	args := append([]string{"wskctl-operator"}, all.pod(t).Spec.Containers[0].Args...)
	var output strings.Builder
	assert.Zero(t, operator.Run(t.Context(), append(args, "--help"), io.Discard, &output), &output)

	assert.NotContains(t, all, "Role/wskctl-credentials-backup")
	assert.NotContains(t, all, "CustomResourceDefinition/functions.wskctl.dev")
	assert.Equal(t, "rules", all["PrometheusRule/wskctl-operator"].GetLabels()["release"])
	monitor := all["ServiceMonitor/wskctl-operator"]
	assert.Equal(t, "monitors", monitor.GetLabels()["release"])
	endpoints, _, err := unstructured.NestedSlice(monitor.Object, "spec", "endpoints")
	require.NoError(t, err)
	assert.Subset(t, endpoints[0], map[string]any{"interval": "1m", "tlsConfig": map[string]any{
		"serverName": "wskctl-operator.wskctl-system.svc",
		"ca":         map[string]any{"secret": map[string]any{"name": "serving", "key": "ca.crt"}},
	}})
}

func TestTheChartRefusesMistakenValues(t *testing.T) {
	for value, says := range map[string]string{
		"replicaCount=2": "replicaCount", "serviceMonitor.enable=true": "enable", "cluster=a/b": "cluster",
		"goMemoryLimit=1Gi": "goMemoryLimit", "image.digest=latest": "digest", "extraArgs=--log-level": "extraArgs",
	} {
		output, err := tool(t, assets.Helm, "template", manifests(t, "chart"), "--set", value).CombinedOutput()
		require.Error(t, err, value)
		assert.Contains(t, string(output), says)
	}
}

func TestAReleasesChartAndInstallFileRunItsImage(t *testing.T) {
	root, err := assets.RepositoryRoot()
	require.NoError(t, err)
	dir := t.TempDir()
	script := exec.CommandContext(t.Context(), filepath.Join(root, ".ci", "package"), "1.2.3", dir)
	path := []string{filepath.Dir(tool(t, assets.Helm).Path), filepath.Dir(cluster.Kubectl), os.Getenv("PATH")}
	script.Env = []string{"HOME=" + t.TempDir(), "PATH=" + strings.Join(path, string(filepath.ListSeparator))}
	stdout(t, script)

	text, err := os.ReadFile(filepath.Join(dir, "install.yaml"))
	require.NoError(t, err)
	assert.True(t, bytes.HasPrefix(text, []byte("apiVersion: v1\nkind: Namespace\n")), "kubectl applies the objects in the file's order")
	chart := renderChart(t, filepath.Join(dir, "wskctl-operator-1.2.3.tgz"))
	assertSameInstall(t, decodeObjects(t, text), chart)

	repository, tag, _ := strings.Cut(chart.pod(t).Spec.Containers[0].Image, ":")
	assert.Equal(t, "1.2.3", tag)
	release, err := fs.ReadFile(os.DirFS(root), ".goreleaser.yaml")
	require.NoError(t, err)
	assert.Contains(t, string(release), "repositories: ["+repository+"]", "the release pushes another image")
}
