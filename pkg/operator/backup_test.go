package operator_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/internal/testcluster"
	"github.com/wskctl/wskctl/pkg/internal/testgit"
)

// backupKey is that of the Secret with the default Connection's credentials.
func (n *tenant) backupKey() client.ObjectKey {
	return client.ObjectKey{Namespace: testcluster.OperatorNamespace, Name: "wskctl-credentials-" + string(n.get("Connection/default").GetUID())}
}

func (n *tenant) awaitNoBackup(key client.ObjectKey) {
	n.Helper()
	n.eventually("the backup is removed", func() bool { return apierrors.IsNotFound(cluster.Client.Get(n.Context(), key, &corev1.Secret{})) })
}

func (n *tenant) backedUpKey() string {
	n.Helper()
	var backup corev1.Secret
	require.NoError(n, cluster.Client.Get(n.Context(), n.backupKey(), &backup))
	return string(backup.Data["auth"])
}

func TestANamespaceThatIsDeletedWhileTheOperatorIsDownIsCleaned(t *testing.T) {
	t.Parallel()
	n, _ := newShop(t, "1h")
	repo := testgit.New(t)
	repo.Push(map[string]string{"app/git.yaml": manifest("Function/git", echo)})
	n.follow(repo, "")
	n.awaitReady(theProject)
	backup := n.backupKey()

	n.kill()
	n.kubectl("delete", "namespace", n.namespace, "--wait=false")
	n.awaitGone("Secret/openwhisk")
	n.start()
	n.kubectl("wait", "--for=delete", "namespace/"+n.namespace, "--timeout", "2m")
	n.whisk.assertEmpty()
	n.awaitNoBackup(backup)
}

func TestWithoutABackupTheStatusAdvisesWhatKubernetesAllows(t *testing.T) {
	t.Parallel()
	n := newTenant(t, "--backup-credentials=false")
	n.connect("1h")
	n.apply("Trigger/t", "")
	n.awaitReady("Trigger/t")
	assert.True(t, apierrors.IsNotFound(cluster.Client.Get(t.Context(), n.backupKey(), &corev1.Secret{})))

	n.kill()
	n.delete("Secret/openwhisk", "Connection/default", "Trigger/t")
	n.start("--backup-credentials=false")
	n.await("Trigger/t", waits, "unless the whole namespace is being deleted")
	n.await("Trigger/t", waits, "set spec.deletionPolicy to Orphan")
}

func TestABackupHoldsWorkingCredentialsAndDeploysNothing(t *testing.T) {
	t.Parallel()
	n, _ := newShop(t, "1h")
	n.useKey("wrong:hunter2")
	n.await("Connection/default", "InvalidCredentials", "rejected")
	assert.Equal(t, firstKey, n.backedUpKey())

	n.kill()
	n.whisk.reset()
	n.delete("Secret/openwhisk")
	n.apply("Trigger/new", "")
	n.start()
	n.await("Trigger/new", waits, `Secret "openwhisk" does not exist`)
	assert.Empty(t, n.whisk.seen(writes))

	n.useKey(secondKey)
	n.awaitReady("Trigger/new")
	assert.Equal(t, secondKey, n.backedUpKey())
	n.eventually("the trigger is rewritten", func() bool { return n.status("Trigger/hourly").Version == "0.0.2" })
	assert.False(t, n.whisk.alarm("READ", "hourly", firstKey), "the backup still had the key that registered the feed")
}

func TestABackupGoesWithAConnectionThatWentUnseen(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	n.connect("1h")
	n.await("Connection/default", "Connected", "")
	require.Equal(t, firstKey, n.backedUpKey())
	backup := n.backupKey()

	n.kill()
	n.patch("Connection/default", `{"metadata":{"finalizers":null}}`)
	n.delete("Connection/default")
	n.start()
	n.awaitNoBackup(backup)
}

func TestNoResourceCanReadABackup(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	n.connect("1h")
	n.await("Connection/default", "Connected", "")
	require.Equal(t, firstKey, n.backedUpKey())

	own := &tenant{T: t, namespace: testcluster.OperatorNamespace, whisk: newWhisk(t), pod: cluster.NewPod(t)}
	own.whisk.answer(http.StatusTeapot, "")
	own.start()
	own.apply("Connection/curious", fmt.Sprintf("spec: {apihost: %q, secretRef: {name: %s}}", own.whisk.URL, n.backupKey().Name))
	own.await("Connection/curious", waits, "does not exist")
	assert.Empty(t, own.whisk.seen(""))
	own.delete("Connection/curious")
	own.awaitGone("Connection/curious")
}
