package operator_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	toolscache "k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/sandbox"
)

// fleetPatience only bounds a failing benchmark.
const fleetPatience = 30 * time.Minute

// fleet is many resources in one Kubernetes namespace, and the OpenWhisk that they go to.
type fleet struct {
	*testing.B
	namespace string
	resources []*unstructured.Unstructured
	apihost   string
	// requests counts all requests to OpenWhisk, writes the PUTs, relists the listings, and reconciles the requests for one function.
	requests, writes, relists, reconciles atomic.Int64
}

// newFleet has, of each twenty resources, a package, 13 functions, 2 triggers and 4 rules. It creates none.
func newFleet(b *testing.B, size int) *fleet {
	f := &fleet{B: b, namespace: cluster.Namespace(b)}
	groups := size / 20
	for i := range groups {
		f.add("Package", fmt.Sprint("p", i), `{"parameters":{"region":"eu"}}`)
	}
	code := strings.Repeat(`// Some more of the function.\n`, 33) + "function main(p) { return p }"
	for i := range 13 * groups {
		f.add("Function", fmt.Sprint("f", i), fmt.Sprintf(`{"package":"p%d","runtime":"nodejs:default","code":{"inline":"%s"},"parameters":{"n":%d}}`, i/13, code, i))
	}
	for i := range 2 * groups {
		f.add("Trigger", fmt.Sprint("t", i), `{"parameters":{"source":"shop"}}`)
	}
	for i := range 4 * groups {
		f.add("Rule", fmt.Sprint("r", i), fmt.Sprintf(`{"trigger":"t%d","function":"p%d/f%d"}`, i/2, 3*i/13, 3*i))
	}

	box, err := sandbox.New(sandbox.Options{Auth: firstKey})
	require.NoError(b, err)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		f.requests.Add(1)
		if r.Method == http.MethodPut {
			f.writes.Add(1)
		}
		if r.URL.Path == api+"rules" && r.URL.Query().Get("skip") == "0" {
			f.relists.Add(1)
		} else if strings.HasPrefix(r.URL.Path, api+"actions/") {
			f.reconciles.Add(1)
		}
		box.ServeHTTP(out, r)
	}))
	b.Cleanup(func() {
		server.Close()
		assert.NoError(b, box.Close())
	})
	f.apihost = server.URL
	return f
}

// add gives a resource the copy of itself that kubectl apply would.
func (f *fleet) add(kind, name, spec string) {
	text := fmt.Sprintf(`{"apiVersion":%q,"kind":%q,"metadata":{"name":%q,"namespace":%q},"spec":%s}`, v1alpha1.APIVersion, kind, name, f.namespace, spec)
	obj := &unstructured.Unstructured{}
	require.NoError(f, json.Unmarshal([]byte(text), obj))
	obj.SetAnnotations(map[string]string{corev1.LastAppliedConfigAnnotation: text})
	f.resources = append(f.resources, obj)
}

// create has so many requests in flight, with no rate limit.
func (f *fleet) create(clients int) {
	var group errgroup.Group
	group.SetLimit(clients)
	for _, obj := range f.resources {
		group.Go(func() error { return cluster.Client.Create(f.Context(), obj) })
	}
	require.NoError(f, group.Wait())
}

// touch does what no operator can do without: it gives each resource a finalizer, and then a status.
func (f *fleet) touch() {
	const status = `{"status":{"observedGeneration":1,"conditions":[
		{"type":"Ready","status":"True","reason":"Deployed","message":"","lastTransitionTime":"2026-01-01T00:00:00Z"}]}}`
	var group errgroup.Group
	group.SetLimit(16)
	for _, obj := range f.resources {
		group.Go(func() error {
			return errors.Join(
				cluster.Client.Patch(f.Context(), obj, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":["example.com/held"]}}`))),
				cluster.Client.Status().Patch(f.Context(), obj, client.RawPatch(types.MergePatchType, []byte(status))))
		})
	}
	require.NoError(f, group.Wait())
}

// awaitReady returns the time of the last change to a resource, once all are Ready. It
// watches only the end of the work, so as to take no CPU from the programs that are measured.
func (f *fleet) awaitReady() time.Time {
	const (
		watchedWrites = 50
		quiet         = time.Second
	)
	require.Eventually(f, func() bool { return int(f.writes.Load()) >= len(f.resources)-watchedWrites }, fleetPatience, poll)
	ctx, stop := context.WithCancel(f.Context())
	defer stop()
	server, err := dynamic.NewForConfig(cluster.Config)
	require.NoError(f, err)
	var lastChange atomic.Pointer[time.Time]
	var kinds []dynamic.ResourceInterface
	for _, plural := range []string{"packages", "functions", "triggers", "rules", "projects"} {
		kind := server.Resource(v1alpha1.GroupVersion.WithResource(plural)).Namespace(f.namespace)
		kinds = append(kinds, kind)
		present, err := kind.List(ctx, metav1.ListOptions{ResourceVersion: "0", LabelSelector: "matches-nothing"})
		require.NoError(f, err)
		lastChange.Store(new(time.Now()))
		changes, err := watchtools.NewRetryWatcherWithContext(ctx, present.GetResourceVersion(), &toolscache.ListWatch{WatchFuncWithContext: kind.Watch})
		require.NoError(f, err)
		go func() {
			for range changes.ResultChan() {
				lastChange.Store(new(time.Now()))
			}
		}()
	}
	require.Eventually(f, func() bool {
		return time.Since(*lastChange.Load()) > quiet && countReady(ctx, kinds) == len(f.resources)
	}, fleetPatience, poll)
	return *lastChange.Load()
}

// countReady counts the resources that are Ready. A list that fails adds none.
func countReady(ctx context.Context, kinds []dynamic.ResourceInterface) (count int) {
	for _, kind := range kinds {
		list, err := kind.List(ctx, metav1.ListOptions{})
		if err != nil {
			continue
		}
		for _, item := range list.Items {
			var resource struct{ Status v1alpha1.Status }
			text, _ := item.MarshalJSON()
			if json.Unmarshal(text, &resource) == nil && meta.IsStatusConditionTrue(resource.Status.Conditions, v1alpha1.ConditionReady) {
				count++
			}
		}
	}
	return count
}

// awaitRest returns after two whole relists that no function's reconcile came between.
func (f *fleet) awaitRest() {
	reconciles := f.reconciles.Load()
	relists := f.relists.Load()
	require.Eventually(f, func() bool {
		if now := f.reconciles.Load(); now != reconciles {
			reconciles = now
			relists = f.relists.Load()
		}
		return f.relists.Load() >= relists+3
	}, fleetPatience, poll)
}

// buildOperator builds the program as the Makefile does: the test binary is far larger.
func buildOperator(b *testing.B) string {
	program := filepath.Join(b.TempDir(), "wskctl-operator")
	output, err := exec.CommandContext(b.Context(), "go", "build", "-tags", "kustomize_disable_go_plugin_support", "-o", program, "../../cmd/wskctl-operator").CombinedOutput()
	require.NoError(b, err, "%s", output)
	return program
}

// cost is that of an operator's whole life. peak is in bytes, and 0 without Linux's /proc.
type cost struct {
	cpu  time.Duration
	peak int64
}

// operate runs the operator with its default flags, and returns once it has listed OpenWhisk.
func (f *fleet) operate(program, relistInterval string) (stop func() cost) {
	interval, err := time.ParseDuration(relistInterval)
	require.NoError(f, err)
	named := metav1.ObjectMeta{Namespace: f.namespace, Name: v1alpha1.DefaultConnection}
	connection := &v1alpha1.Connection{ObjectMeta: named, Spec: v1alpha1.ConnectionSpec{
		APIHost: f.apihost, SecretRef: v1alpha1.LocalReference{Name: named.Name}, RelistInterval: &metav1.Duration{Duration: interval},
	}}
	for _, obj := range []client.Object{&corev1.Secret{ObjectMeta: named, StringData: map[string]string{"auth": firstKey}}, connection} {
		require.NoError(f, client.IgnoreAlreadyExists(cluster.Client.Create(f.Context(), obj)))
	}

	logs, err := os.Create(filepath.Join(f.TempDir(), "operator.log"))
	require.NoError(f, err)
	defer logs.Close()
	relists := f.relists.Load()
	process := exec.CommandContext(f.Context(), program,
		"--kubeconfig", cluster.OperatorKubeconfig, "--namespace", f.namespace, "--allow-cidr", "127.0.0.1/32", "--health-probe-bind-address", "0")
	process.Stderr = logs
	require.NoError(f, process.Start())
	require.Eventually(f, func() bool {
		err := cluster.Client.Get(f.Context(), client.ObjectKeyFromObject(connection), connection)
		return err == nil && f.relists.Load() > relists && meta.IsStatusConditionTrue(connection.Status.Conditions, v1alpha1.ConditionReady)
	}, fleetPatience, poll)
	return func() cost {
		peak := peakMemory(process.Process.Pid)
		require.NoError(f, process.Process.Signal(os.Interrupt))
		require.NoError(f, process.Wait())
		return cost{process.ProcessState.UserTime() + process.ProcessState.SystemTime(), peak}
	}
}

// peakMemory does not use ru_maxrss, which begins at the parent's high-water mark.
func peakMemory(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes int64
	_, _ = fmt.Sscan(rest, &kilobytes)
	return kilobytes << 10
}
