package operator_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/cli"
	"github.com/wskctl/wskctl/pkg/internal/testcluster"
	"github.com/wskctl/wskctl/pkg/operator"
)

const (
	// patience only bounds a failing test: it is far below the relist interval that most use.
	patience = 60 * time.Second
	poll     = 25 * time.Millisecond
)

var (
	cluster *testcluster.Cluster
	kinds   = []string{"Connection", "Project", "Package", "Function", "Trigger", "Rule", "API"}
)

func TestMain(m *testing.M) {
	testcluster.BecomeOperator(operator.Run)
	testcluster.Main(m, testcluster.Options{ControllerManager: true}, &cluster)
}

// tenant is one test's Kubernetes namespace, with an operator and an OpenWhisk of its own.
type tenant struct {
	*testing.T
	namespace string
	whisk     *whisk
	pod       *testcluster.Pod
	logs      transcript
	kill      func()
	// otherCluster is set for a tenant that is not in the cluster that the tests share.
	otherCluster *testcluster.Cluster
}

func (n *tenant) cluster() *testcluster.Cluster { return cmp.Or(n.otherCluster, cluster) }

func newTenant(t *testing.T, flags ...string) *tenant {
	return startTenant(&tenant{T: t, namespace: cluster.Namespace(t), whisk: newWhisk(t)}, flags...)
}

// startTenant starts the operator of a tenant that has its namespace and its OpenWhisk.
func startTenant(n *tenant, flags ...string) *tenant {
	t := n.T
	n.pod = n.cluster().NewPod(t)
	t.Cleanup(func() {
		assert.NotContains(t, n.logs.String(), "hunter2", "a secret was logged")
		assert.NotContains(t, n.logs.String(), "panic")
		assert.NotContains(t, n.logs.String(), "DATA RACE")
		if t.Failed() {
			t.Log(n.logs.String())
		}
	})
	for _, kind := range kinds {
		n.checkEveryStatus(kind)
	}
	n.start(flags...)
	return n
}

// start runs an operator in the shipped Pod, with the shipped RBAC. Later flags win.
// It holds no lease, which a restart would have to wait for.
func (n *tenant) start(flags ...string) {
	process := n.pod.Command(append([]string{
		"--leader-elect=false", "--namespace", n.namespace, "--allow-cidr", "127.0.0.1/32", "--log-format", "text",
		"--metrics-bind-address", "0", "--health-probe-bind-address", "0", "--operations-bind-address", "0",
	}, flags...)...)
	process.Env = append(process.Env, "PAYMENTS_TOKEN=the operator's own hunter2")
	process.Stdout = &n.logs
	process.Stderr = &n.logs
	require.NoError(n, process.Start())
	n.kill = sync.OnceFunc(func() {
		_ = process.Process.Kill() // it may have ended with the test's context
		_ = process.Wait()
	})
	n.Cleanup(n.kill)
}

// checkEveryStatus holds each status that is ever written to kstatus's rules.
func (n *tenant) checkEveryStatus(kind string) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind + "List"))
	watch, err := n.cluster().Client.Watch(n.Context(), list, &client.ListOptions{
		// An etcd that cannot report its progress refuses a watch from "now".
		Namespace: n.namespace, Raw: &metav1.ListOptions{ResourceVersion: "0"},
	})
	require.NoError(n, err)
	var watching sync.WaitGroup
	n.Cleanup(watching.Wait)
	watching.Go(func() {
		for event := range watch.ResultChan() {
			assert.False(n, event.Type == "ERROR" && n.Context().Err() == nil, "the watch failed: %v", event.Object)
			obj, ok := event.Object.(*unstructured.Unstructured)
			if !ok || len(statusOf(obj).Conditions) == 0 {
				continue
			}
			conditions := statusOf(obj).Conditions
			text := fmt.Sprint(obj.Object["status"])
			ready := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady)
			assert.True(n, ready != nil && len(conditions) <= 2 && (ready.Status == "False" || len(conditions) == 1), text)
			assert.NotContains(n, text, "hunter2")
		}
	})
}

// statusOf uses the type that has the status fields of every entity kind.
func statusOf(obj *unstructured.Unstructured) (s v1alpha1.FunctionStatus) {
	fields, _, _ := unstructured.NestedMap(obj.Object, "status")
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &s) // the schema has checked it
	return s
}

func (n *tenant) object(id string) *unstructured.Unstructured {
	kind, name, _ := strings.Cut(id, "/")
	obj := &unstructured.Unstructured{}
	obj.SetAPIVersion(v1alpha1.APIVersion)
	switch kind {
	case "Secret", "ConfigMap":
		obj.SetAPIVersion("v1")
	case "GitRepository", "OCIRepository", "Bucket":
		obj.SetAPIVersion("source.toolkit.fluxcd.io/v1")
	}
	obj.SetKind(kind)
	obj.SetName(name)
	obj.SetNamespace(n.namespace)
	return obj
}

// apply takes "Kind/name", and the resource's other fields in YAML.
func (n *tenant) apply(id, fields string) {
	n.Helper()
	obj := n.object(id)
	rest := map[string]any{}
	require.NoError(n, yaml.Unmarshal([]byte("{"+fields+"}"), &rest))
	labels, _, _ := unstructured.NestedStringMap(rest, "metadata", "labels")
	obj.SetLabels(labels)
	for key, value := range rest {
		if key != "metadata" {
			obj.Object[key] = value
		}
	}
	require.NoError(n, n.cluster().Client.Apply(n.Context(), client.ApplyConfigurationFromUnstructured(obj), client.FieldOwner("test"), client.ForceOwnership))
}

func (n *tenant) patch(id, mergePatch string) {
	n.Helper()
	require.NoError(n, n.cluster().Client.Patch(n.Context(), n.object(id), client.RawPatch(types.MergePatchType, []byte(mergePatch))))
}

func (n *tenant) delete(ids ...string) {
	n.Helper()
	for _, id := range ids {
		require.NoError(n, n.cluster().Client.Delete(n.Context(), n.object(id)))
	}
}

func (n *tenant) get(id string) *unstructured.Unstructured {
	n.Helper()
	obj := n.object(id)
	require.NoError(n, n.cluster().Client.Get(n.Context(), client.ObjectKeyFromObject(obj), obj))
	return obj
}

func (n *tenant) status(id string) v1alpha1.FunctionStatus { return statusOf(n.get(id)) }

// connect makes the default Connection. With "1h", nothing can be the work of a relist.
func (n *tenant) connect(relistInterval string) {
	n.useKey(firstKey)
	n.apply("Connection/default", fmt.Sprintf("spec: {apihost: %q, secretRef: {name: openwhisk}, relistInterval: %s}", n.whisk.URL, relistInterval))
}

func (n *tenant) useKey(key string) {
	n.apply("Secret/openwhisk", fmt.Sprintf("stringData: {auth: %q}", key+"\n"))
}

// await waits until the Ready condition, for the current generation, has the reason and says the text.
func (n *tenant) await(id, reason, text string) {
	n.Helper()
	require.EventuallyWithT(n, func(c *assert.CollectT) {
		obj := n.get(id)
		ready := meta.FindStatusCondition(statusOf(obj).Conditions, v1alpha1.ConditionReady)
		require.NotNil(c, ready, id)
		assert.Equal(c, obj.GetGeneration(), ready.ObservedGeneration, id)
		assert.Equal(c, reason, ready.Reason, "%s: %s", id, ready.Message)
		assert.Contains(c, ready.Message, text, id)
	}, patience, poll)
}

// awaitReady also asks the library that Flux uses.
func (n *tenant) awaitReady(ids ...string) {
	n.Helper()
	for _, id := range ids {
		n.await(id, "Deployed", "")
		assert.Equal(n, status.CurrentStatus, n.kstatus(id), id)
	}
}

func (n *tenant) kstatus(id string) status.Status {
	result, err := status.Compute(n.get(id))
	require.NoError(n, err)
	return result.Status
}

func (n *tenant) awaitGone(ids ...string) {
	n.Helper()
	for _, id := range ids {
		n.eventually(id+" is gone", func() bool {
			obj := n.object(id)
			return apierrors.IsNotFound(n.cluster().Client.Get(n.Context(), client.ObjectKeyFromObject(obj), obj))
		})
	}
}

func (n *tenant) eventually(what string, holds func() bool) {
	n.Helper()
	require.Eventually(n, holds, patience, poll, what)
}

// awaitRelists lets so many more listings start.
func (n *tenant) awaitRelists(count int) {
	n.Helper()
	target := len(n.whisk.seen("GET rules$")) + count
	n.eventually("the Connection relists", func() bool { return len(n.whisk.seen("GET rules$")) >= target })
}

// sync asks for a reconcile, and waits until it has been served.
func (n *tenant) sync(id string) {
	n.Helper()
	token := time.Now().String()
	n.patch(id, fmt.Sprintf(`{"metadata":{"annotations":{%q:%q}}}`, v1alpha1.ReconcileAnnotation, token))
	n.eventually(id+" is reconciled", func() bool { return n.status(id).LastHandledReconcileAt == token })
}

// laptop runs the command line against the tenant's OpenWhisk.
func (n *tenant) laptop(args ...string) (output string, exitCode int) {
	var out transcript
	args = append(append([]string{"wskctl"}, args...), "--apihost", n.whisk.URL, "--auth", firstKey)
	exitCode = cli.Run(n.Context(), args, strings.NewReader(""), &out, &out)
	return out.String(), exitCode
}

func (n *tenant) kubectl(args ...string) string {
	n.Helper()
	output, err := exec.CommandContext(n.Context(), cluster.Kubectl, append([]string{"--kubeconfig", n.cluster().Kubeconfig, "--cache-dir", n.TempDir(), "-n", n.namespace}, args...)...).CombinedOutput()
	require.NoError(n, err, string(output))
	return string(output)
}

func (n *tenant) directory(files map[string]string) string {
	dir := n.TempDir()
	for name, text := range files {
		require.NoError(n, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(n, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

const echo = `runtime: "nodejs:default", code: {inline: "function main(p) { return {echo: p} }"}`

// shop is a small project, in the worst order.
var shop = [][2]string{
	{"Rule/settle", "spec: {trigger: hourly, function: shop/both}"},
	{"Trigger/hourly", `spec: {feed: {name: /whisk.system/alarms/alarm, parameters: {cron: "0 0 1 jan *"}}}`},
	{"Function/both", "spec: {package: shop, sequence: [shop/checkout]}"},
	{"Function/checkout", "spec: {package: shop, web: true, " + echo + "}"},
	{"Package/shop", "spec: {parameters: {currency: EUR}}"},
}

func (n *tenant) applyShop() (ids []string) {
	for _, resource := range shop {
		n.apply(resource[0], resource[1])
		ids = append(ids, resource[0])
	}
	return ids
}

// newShop is a tenant with the shop deployed.
func newShop(t *testing.T, relistInterval string) (n *tenant, ids []string) {
	n = newTenant(t)
	n.connect(relistInterval)
	ids = n.applyShop()
	n.awaitReady(ids...)
	return n, ids
}
