package operator_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wskctl/wskctl/pkg/internal/testcluster"
	"github.com/wskctl/wskctl/pkg/internal/testgit"
)

// newTwin returns a tenant in a second cluster, with the same names and the same OpenWhisk as n.
func (n *tenant) newTwin() *tenant {
	other, err := testcluster.Start(n.Context(), testcluster.Options{})
	require.NoError(n, err)
	n.Cleanup(func() { assert.NoError(n, other.Stop()) })
	require.NoError(n, other.Client.Create(n.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: n.namespace}}))
	return startTenant(&tenant{T: n.T, namespace: n.namespace, whisk: n.whisk, otherCluster: other})
}

func TestTwoClustersOfOneNameStopOverwritingEachOther(t *testing.T) {
	t.Parallel()
	repo := testgit.New(t)
	repo.Push(map[string]string{
		"app/f.yaml":   manifest("Function/in-project", echo+", parametersFrom: [{secretRef: {name: stage}}]"),
		"other/f.yaml": manifest("Function/in-project", echo+", parametersFrom: [{secretRef: {name: stage}}]"),
		"other/t.yaml": manifest("Trigger/only-in-staging", ""),
	})
	deploy := func(n *tenant, stage, path string) {
		n.connect("1s")
		n.apply("Secret/stage", "stringData: {token: hunter2-"+stage+"}")
		n.apply("Function/alone", fmt.Sprintf("spec: {parameters: {stage: %s}, %s}", stage, echo))
		n.apply("Trigger/same", "")
		n.apply("Trigger/"+stage, inShop+"spec: {name: adopted, adoptFrom: shop}")
		n.apply("Project/app", projectSpec(repo, path, "prune: true"))
		n.awaitReady("Function/alone", "Trigger/same", "Trigger/"+stage, "Project/app")
	}
	prod := newTenant(t)
	deploy(prod, "prod", "app")
	deployed := time.Now()
	staging := prod.newTwin()
	prod.eventually("the next writes are clearly later", func() bool { return time.Since(deployed) > 6*time.Second })

	t.Log("The second cluster cannot be told from a restored one, so it takes over, and the first stops.")
	deploy(staging, "staging", "other")
	awaitConflicts := func() {
		t.Helper()
		prod.await("Function/alone", "OwnershipConflict", `another cluster with the name "default" has written function alone`)
		prod.await("Project/app", "OwnershipConflict", "its own --cluster")
		prod.await("Trigger/prod", "OwnershipConflict", "/Trigger/staging), which is not in this cluster")
	}
	awaitConflicts()
	prod.awaitReady("Trigger/same")

	t.Log("Neither a restart nor a sync request starts the writing again.")
	prod.whisk.reset()
	prod.kill()
	prod.start()
	prod.sync("Function/alone")
	prod.sync("Project/app")
	prod.awaitRelists(8)
	awaitConflicts()
	assert.Empty(t, prod.whisk.seen(writes))

	t.Log("A deletion leaves what the other cluster wrote.")
	prod.delete("Project/app")
	prod.awaitGone("Project/app")
	assert.Empty(t, prod.whisk.seen(writes))

	t.Log("The advice works, and then the other cluster stops.")
	prod.patch("Function/alone", fmt.Sprintf(`{"spec":{"adoptFrom":"k8s:default/%s/Function/alone"}}`, prod.namespace))
	prod.awaitReady("Function/alone")
	staging.await("Function/alone", "OwnershipConflict", "another cluster")
	assert.True(t, prod.whisk.shows("actions/alone", `"prod"`)())
}
