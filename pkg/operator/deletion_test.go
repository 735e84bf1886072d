package operator_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDeletionGoesInReverseOrder(t *testing.T) {
	t.Parallel()
	n, ids := newShop(t, "1h")
	n.whisk.reset()
	slices.Reverse(ids)
	n.delete(append([]string{"Connection/default"}, ids...)...)
	n.awaitGone(append(ids, "Connection/default")...)
	n.whisk.assertEmpty()
	assert.Equal(t, []string{"DELETE rules/settle", "DELETE actions/shop/both", "DELETE actions/shop/checkout", "DELETE packages/shop"}, n.whisk.seen("DELETE (rules|actions|packages)"))
	assert.Equal(t, []string{"DELETE rules/settle", "POST /api/v1/namespaces/whisk.system/actions/alarms/alarm", "DELETE triggers/hourly"}, n.whisk.seen("DELETE (rules|triggers)|POST"))
}

func TestDeletionDoesNotWaitForWhatStays(t *testing.T) {
	t.Parallel()
	n, _ := newShop(t, "1h")
	n.whisk.must(http.MethodDelete, "triggers/hourly", "")
	n.delete("Trigger/hourly", "Package/shop")
	n.awaitGone("Trigger/hourly", "Package/shop")
	n.await("Rule/settle", waits, "needs trigger hourly")
	assert.Contains(t, n.whisk.entities(), "packages/shop", "it still holds functions")

	n.delete("Rule/settle", "Function/both", "Function/checkout")
	n.awaitGone("Rule/settle", "Function/both", "Function/checkout")
	n.whisk.assertEmpty()
}

func TestOrphanedSuspendedAndNeverAppliedDoNotWait(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	n.connect("1h")
	for _, name := range []string{"unmarked", "orphan"} {
		n.apply("Trigger/"+name, "spec: {deletionPolicy: Orphan}")
	}
	n.apply("Trigger/suspended", "")
	n.awaitReady("Trigger/unmarked", "Trigger/orphan", "Trigger/suspended")
	n.delete("Trigger/unmarked")
	n.awaitGone("Trigger/unmarked")
	assert.NotContains(t, n.whisk.must(http.MethodGet, "triggers/unmarked", ""), "wskctl")

	n.whisk.goDown()
	n.apply("Trigger/suspended", "spec: {suspend: true}")
	n.apply("Trigger/new", "")
	n.await("Trigger/new", "Retrying", "503")
	n.delete("Trigger/orphan", "Trigger/suspended", "Trigger/new")
	n.awaitGone("Trigger/orphan", "Trigger/suspended", "Trigger/new")
	assert.Equal(t, []string{"triggers/orphan", "triggers/suspended", "triggers/unmarked"}, n.whisk.entities())
}

func TestDeletingTheKubernetesNamespaceCleansOpenWhisk(t *testing.T) {
	t.Parallel()
	n, _ := newShop(t, "1h")
	// The worst order that the namespace controller could choose.
	n.delete("Secret/openwhisk")
	n.await("Connection/default", waits, "does not exist")
	n.kubectl("delete", "namespace", n.namespace, "--timeout", "2m")
	n.whisk.assertEmpty()
}

func TestWithoutCredentialsTheFinalizerIsReleasedInTheEnd(t *testing.T) {
	t.Parallel()
	n := newTenant(t, "--orphan-after", "1s")
	n.connect("1s")
	for _, id := range []string{"Trigger/down", "Trigger/rejected", "Trigger/missing"} {
		n.apply(id, "")
		n.awaitReady(id)
	}
	n.whisk.goDown()
	n.delete("Trigger/down")
	n.awaitRelists(9)
	n.await("Trigger/down", "Retrying", "503")
	n.whisk.recover()
	n.awaitGone("Trigger/down")

	n.whisk.answer(http.StatusUnauthorized, "{}")
	n.delete("Trigger/rejected")
	n.awaitGone("Trigger/rejected")

	n.kill()
	n.whisk.recover()
	n.delete("Secret/openwhisk", "Trigger/missing")
	n.start("--orphan-after", "1s", "--backup-credentials=false")
	n.awaitGone("Trigger/missing")
	assert.Equal(t, []string{"triggers/missing", "triggers/rejected"}, n.whisk.entities())
	assert.Equal(t, 2, strings.Count(n.logs.String(), "Left behind"))
}

// Not parallel: it takes the CRDs away from the whole cluster.
func TestUninstallingDeletesNothing(t *testing.T) {
	n, _ := newShop(t, "1h")
	n.whisk.reset()
	n.kubectl("delete", "-k", "../../manifests/crds", "--timeout", "2m")
	assert.Empty(t, n.whisk.seen(writes))
	assert.Len(t, n.whisk.entities(), len(shop))

	// The marks have no UID, so the same resources carry on.
	require.NoError(t, cluster.Install(t.Context()))
	n.kill()
	n.start()
	n.connect("1h")
	n.awaitReady(n.applyShop()...)
	assert.Empty(t, n.whisk.seen(writes))
}
