package plugin_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/testcluster"
	"github.com/wskctl/wskctl/pkg/plugin"
)

var cluster *testcluster.Cluster

func TestMain(m *testing.M) {
	testcluster.Main(m, testcluster.Options{}, &cluster)
}

// space is one test's namespace. No operator runs: the test writes the statuses.
type space struct {
	t       *testing.T
	cluster *testcluster.Cluster
	name    string
}

func newSpace(t *testing.T) space { return space{t, cluster, cluster.Namespace(t)} }

// connected has the ready Connection "default", to the namespace guest.
func connected(t *testing.T) space {
	s := newSpace(t)
	s.ready(s.connection("default"))
	return s
}

type result struct {
	code           int
	stdout, stderr string
}

func (s space) run(line string) result {
	var stdout, stderr strings.Builder
	args := append([]string{"kubectl-wsk", "--kubeconfig", s.cluster.Kubeconfig, "-n", s.name}, strings.Fields(line)...)
	code := plugin.Run(s.t.Context(), args, &stdout, &stderr)
	return result{code, stdout.String(), stderr.String()}
}

// succeed returns the output, after a newline, to compare with a raw string.
func (s space) succeed(line string) string {
	s.t.Helper()
	r := s.run(line)
	require.Zero(s.t, r.code, r.stderr)
	return "\n" + r.stdout
}

type object = *unstructured.Unstructured

func (s space) create(kind, name, spec string, finalizers ...string) object {
	s.t.Helper()
	o := &unstructured.Unstructured{}
	require.NoError(s.t, yaml.Unmarshal([]byte("spec: "+spec), &o.Object))
	o.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind))
	o.SetNamespace(s.name)
	o.SetName(name)
	o.SetFinalizers(finalizers)
	require.NoError(s.t, s.cluster.Client.Create(s.t.Context(), o))
	return o
}

func (s space) connection(name string) object {
	s.t.Helper()
	o := s.create("Connection", name, `{apihost: whisk.invalid, secretRef: {name: key}}`)
	s.patchStatus(o, `{namespace: guest}`)
	return o
}

func (s space) reread(o object) error {
	return s.cluster.Client.Get(s.t.Context(), client.ObjectKeyFromObject(o), o)
}

func (s space) patchStatus(o object, status string) {
	s.t.Helper()
	patch, err := yaml.YAMLToJSON([]byte("status: " + status))
	require.NoError(s.t, err)
	require.NoError(s.t, s.cluster.Client.Status().Patch(s.t.Context(), o, client.RawPatch(types.MergePatchType, patch)))
}

func (s space) report(o object, conditions ...string) {
	s.t.Helper()
	s.patchStatus(o, fmt.Sprintf("{observedGeneration: %d, conditions: [%s]}", o.GetGeneration(), strings.Join(conditions, ", ")))
}

func condition(kind, status, reason, message string) string {
	return fmt.Sprintf(`{type: %s, status: %q, reason: %s, message: %q, lastTransitionTime: "2026-01-01T00:00:00Z"}`, kind, status, reason, message)
}

func (s space) ready(o object) { s.report(o, condition("Ready", "True", "Applied", "up to date")) }

func (s space) waiting(o object, message string) {
	s.report(o, condition("Ready", "False", v1alpha1.ReasonDependencyNotReady, message))
}

func (s space) failing(o object, message string) {
	s.report(o, condition("Ready", "False", "Unreachable", message))
}

func (s space) stalled(o object, message string) {
	s.report(o, condition("Ready", "False", "Invalid", message), condition("Stalled", "True", "Invalid", message))
}
