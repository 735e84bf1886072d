package operator_test

import (
	"net/http"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
)

func TestDeadServerDoesNotHoldUpAnotherConnection(t *testing.T) {
	t.Parallel()
	n := newTenant(t, "--concurrent", "4")
	dead := newWhisk(t)
	failing := n.applyTriggers("dead", dead.URL, 10)
	n.awaitReady(failing...)
	dead.goDown()
	for _, id := range failing {
		n.patch(id, `{"spec":{"parameters":{"k":1}}}`)
	}
	n.await(failing[0], "Retrying", "503")

	n.awaitReady(n.applyTriggers("healthy", n.whisk.URL, 10)...)
	assert.Len(t, n.whisk.seen(writes), 10)
	assert.Len(t, n.whisk.seen("GET rules$"), 1)
}

func TestRelistCostsNoMoreThanAnUnchangedDeploy(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	laptop := &tenant{T: t, whisk: newWhisk(t)}
	files := map[string]string{}
	resources := append([][2]string{
		{"Trigger/unused", "spec: {}"},
		{"API/shop", "spec: {basePath: /shop, routes: [{path: /pay, function: shop/checkout}]}"},
		{"Rule/again", "spec: {trigger: hourly, function: shop/checkout}"},
	}, shop...)
	n.connect("1h")
	for _, resource := range resources {
		n.apply(resource[0], resource[1])
		files[resource[0]+".yaml"] = n.manifest(resource[0], resource[1])
	}
	for _, resource := range resources {
		n.awaitReady(resource[0])
	}
	directory := n.directory(files)
	for range 2 {
		laptop.whisk.reset()
		output, exitCode := laptop.laptop("deploy", directory)
		require.Zero(t, exitCode, output)
	}

	// A reconcile that was under way, or that the first relist brings, has ended after the second.
	for range 3 {
		n.whisk.reset()
		n.sync("Connection/default")
	}
	const catalog = "^GET /api/v1/namespaces/whisk.system/packages"
	relist := slices.DeleteFunc(n.whisk.seen(""), regexp.MustCompile(catalog).MatchString)
	assert.Subset(t, laptop.whisk.seen(""), relist)
	assert.LessOrEqual(t, len(relist), len(laptop.whisk.seen("")))
	assert.Contains(t, relist, "GET triggers/hourly")
}

func TestNewResourceCostsTwoWritesToTheAPIServer(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	n.connect("1h")
	n.await("Connection/default", "Connected", "")
	release := make(chan struct{})
	n.whisk.setFront(func(http.ResponseWriter, *http.Request) bool {
		<-release
		return false
	})
	n.apply("Package/p", "")
	n.eventually("the Package is being reconciled", func() bool { return len(n.whisk.seen("packages/p")) > 0 })
	versions := n.watchVersions("Function")
	n.apply("Function/f", "spec: {package: p, "+echo+"}")
	n.apply("Function/invalid", `spec: {version: "0", `+echo+"}")
	n.await("Function/invalid", "InvalidSpec", "")
	close(release)
	n.awaitReady("Function/f")
	assert.Equal(t, 3, versions(n.get("Function/f")), "its creation, its finalizer and one status")

	// Server-side apply must still know whose the spec is, although the status was sent without it.
	i := slices.IndexFunc(n.get("Function/f").GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == "test" })
	require.GreaterOrEqual(t, i, 0)
	assert.Contains(t, n.get("Function/f").GetManagedFields()[i].FieldsV1.String(), "f:package")
}

// watchVersions returns a count of the versions that a resource has had from now on, up to the one given.
func (n *tenant) watchVersions(kind string) func(client.Object) int {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind + "List"))
	watch, err := cluster.Client.Watch(n.Context(), list, &client.ListOptions{Namespace: n.namespace, Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	require.NoError(n, err)
	return func(last client.Object) (count int) {
		for event := range watch.ResultChan() {
			if obj := event.Object.(client.Object); obj.GetUID() == last.GetUID() {
				count++
				if obj.GetResourceVersion() == last.GetResourceVersion() {
					break
				}
			}
		}
		return count
	}
}
