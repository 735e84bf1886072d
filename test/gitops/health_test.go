package gitops

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/yaml"
)

const (
	checkPrefix = "resource.customizations.health.wskctl.dev_"

	ready    = `{type: Ready, status: "True", message: deployed}`
	notReady = `{type: Ready, status: "False", message: why}`
	working  = notReady + `, {type: Reconciling, status: "True", message: retrying}`
	stalled  = notReady + `, {type: Stalled, status: "True", message: invalid}`
)

// states are those of a resource in its second generation.
var states = map[string]struct {
	metadata, spec string
	observed       int
	conditions     string
	argo, message  string
	flux           status.Status
}{
	"new":                   {observed: -1, argo: "Progressing", flux: status.InProgressStatus},
	"ready":                 {observed: 2, conditions: ready, argo: "Healthy", message: "deployed", flux: status.CurrentStatus},
	"edited while ready":    {observed: 1, conditions: ready, argo: "Progressing", flux: status.InProgressStatus},
	"retrying":              {observed: 2, conditions: working, argo: "Progressing", message: "retrying", flux: status.InProgressStatus},
	"stalled":               {observed: 2, conditions: stalled, argo: "Degraded", message: "invalid", flux: status.FailedStatus},
	"edited while stalled":  {observed: 1, conditions: stalled, argo: "Progressing", flux: status.InProgressStatus},
	"not ready, and idle":   {observed: 2, conditions: notReady, argo: "Degraded", message: "why", flux: status.InProgressStatus},
	"unknown":               {observed: 2, conditions: "{type: Ready, status: Unknown}", argo: "Progressing", flux: status.InProgressStatus},
	"suspended while ready": {spec: "suspend: true", observed: 2, conditions: ready, argo: "Suspended", flux: status.CurrentStatus},
	"being deleted":         {metadata: `deletionTimestamp: "2026-01-01T00:00:00Z"`, observed: 2, conditions: ready, argo: "Progressing", flux: status.TerminatingStatus},
}

// healthChecks returns the scripts by kind, after patching Argo CD's ConfigMap as its users would.
func healthChecks(t *testing.T) map[string]string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "wskctl"), os.DirFS("../../manifests/argocd")))
	write(t, dir, "kustomization.yaml", "{resources: [cm.yaml], components: [wskctl]}")
	write(t, dir, "cm.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, namespace: argocd}}")
	var settings corev1.ConfigMap
	require.NoError(t, yaml.Unmarshal([]byte(build(t, dir, likeKubectl)), &settings))
	checks := map[string]string{}
	for key, script := range settings.Data {
		kind, ok := strings.CutPrefix(key, checkPrefix)
		require.True(t, ok, key)
		checks[kind] = script
	}
	return checks
}

func TestEveryKindHasAHealthCheck(t *testing.T) {
	checks := healthChecks(t)
	files, err := filepath.Glob("../../manifests/crds/wskctl.dev_*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		var crd apiextensionsv1.CustomResourceDefinition
		require.NoError(t, yaml.Unmarshal(text, &crd))
		assert.Contains(t, checks, crd.Spec.Names.Kind)
		// Without it, kstatus takes a resource that no operator has seen for ready.
		assert.JSONEq(t, `{"observedGeneration": -1}`, string(crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["status"].Default.Raw), file)
	}
}

func TestHealth(t *testing.T) {
	for kind, script := range healthChecks(t) {
		for name, state := range states {
			t.Run(kind+" "+name, func(t *testing.T) {
				var object unstructured.Unstructured
				require.NoError(t, yaml.Unmarshal(fmt.Appendf(nil,
					"{apiVersion: wskctl.dev/v1alpha1, kind: %s, metadata: {name: a, generation: 2, %s}, spec: {%s}, status: {observedGeneration: %d, conditions: [%s]}}",
					kind, state.metadata, state.spec, state.observed, state.conditions), &object))

				health, message := assess(t, script, object.Object)
				assert.Equal(t, state.argo, health)
				assert.Contains(t, message, state.message)

				result, err := status.Compute(&object)
				require.NoError(t, err)
				assert.Equal(t, state.flux, result.Status)
			})
		}
		health, _ := assess(t, script, map[string]any{"metadata": map[string]any{"generation": int64(1)}})
		assert.Equal(t, "Progressing", health, "a %s with no spec and no status", kind)
	}
}

// assess runs a health check as Argo CD does, but with no library at all.
func assess(t *testing.T, script string, object map[string]any) (health, message string) {
	t.Helper()
	vm := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer vm.Close()
	vm.SetContext(t.Context())
	vm.SetGlobal("obj", toLua(vm, object))
	require.NoError(t, vm.DoString(script))
	result, ok := vm.Get(-1).(*lua.LTable)
	require.True(t, ok, "the script must return a table")
	return result.RawGetString("status").String(), result.RawGetString("message").String()
}

func toLua(vm *lua.LState, value any) lua.LValue {
	table := vm.NewTable()
	switch value := value.(type) {
	case string:
		return lua.LString(value)
	case bool:
		return lua.LBool(value)
	case int64:
		return lua.LNumber(value)
	case []any:
		for _, item := range value {
			table.Append(toLua(vm, item))
		}
	case map[string]any:
		for key, item := range value {
			table.RawSetString(key, toLua(vm, item))
		}
	}
	return table
}
