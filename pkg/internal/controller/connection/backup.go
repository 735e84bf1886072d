package connection

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
)

// Deleting a Kubernetes namespace takes its Secrets at once, while its resources still need
// the credentials to delete their entities. Those in memory are lost in a restart, so the
// operator keeps a backup of each Connection's last working ones in its own namespace.

const (
	// backupOwnerAnnotation names a backup's Connection, for people. The operator goes by the UID in the backup's name.
	backupOwnerAnnotation = v1alpha1.Group + "/connection"
	// apihostKey holds the address at which the credentials worked, so that they are never sent to another.
	apihostKey = "apihost"
	// sweepInterval paces the sweeps that no deletion asks for, which make up for one that failed.
	sweepInterval = 10 * time.Minute
)

// backupName has the UID, since a later Connection of the same name may belong to someone else.
func backupName(connection types.UID) string { return "wskctl-credentials-" + string(connection) }

// backUp saves credentials that have just worked. A failure is only reported, since
// deploying does not depend on the backup, and the next relist tries again.
func (c *Reconciler) backUp(ctx context.Context, r *controller.Reconciliation, server *Server) {
	namespace := c.operator.Options.BackupNamespace
	if namespace == "" || server.backedUp {
		return
	}
	target := server.Client.Target()
	backup := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: backupName(r.Object.GetUID()),
			Annotations: map[string]string{backupOwnerAnnotation: client.ObjectKeyFromObject(r.Object).String()},
		},
		Type: controller.BackupSecretType,
		Data: secretData(target),
	}
	backup.Data[apihostKey] = []byte(target.Host)
	err := c.operator.Client.Update(ctx, backup)
	if apierrors.IsNotFound(err) {
		err = c.operator.Client.Create(ctx, backup)
	}
	if err != nil {
		r.Event(ctx, corev1.EventTypeWarning, "BackupFailed",
			fmt.Sprintf("could not back up the credentials, so deleting this namespace may leave its entities on the server: %v", err))
		return
	}
	server.backedUp = true
}

// restoreServer returns a Server with a Connection's backed-up credentials, or nil if it has none.
func (c *Reconciler) restoreServer(ctx context.Context, connection *v1alpha1.Connection) (*Server, error) {
	namespace := c.operator.Options.BackupNamespace
	if namespace == "" {
		return nil, nil
	}
	var backup corev1.Secret
	exists, err := c.operator.Exists(ctx, client.ObjectKey{Namespace: namespace, Name: backupName(connection.UID)}, &backup)
	if !exists {
		return nil, err
	}
	spec := connection.Spec
	spec.APIHost = string(backup.Data[apihostKey])
	server, err := c.connect(newTarget(spec, backup.Data), nil)
	if err != nil {
		// The Connection's own Secret may be fine, and its credentials then replace the backup.
		log.FromContext(ctx).Error(err, "Ignoring a damaged backup of the credentials", "secret", backup.Name)
		return nil, nil
	}
	server.Namespace = connection.Status.Namespace
	server.backedUp = true
	return server, nil
}

// requestSweep has the backups of deleted Connections removed soon.
func (c *Reconciler) requestSweep() {
	select {
	case c.sweepDue <- struct{}{}:
	default:
	}
}

// sweepBackups runs until the operator stops. The garbage collector cannot do this
// work, because an owner reference cannot cross namespaces.
func (c *Reconciler) sweepBackups(ctx context.Context) error {
	if c.operator.Options.BackupNamespace == "" {
		return nil
	}
	for {
		if err := c.deleteUnusedBackups(ctx); err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Could not remove the credentials of deleted Connections")
		}
		select {
		case <-ctx.Done():
			return nil
		case <-c.sweepDue:
		case <-time.After(sweepInterval):
		}
	}
}

// deleteUnusedBackups reads from the API server, so it spares the backups of other shards.
// It lists the backups first, so it never sees one that is newer than its list of Connections.
func (c *Reconciler) deleteUnusedBackups(ctx context.Context) error {
	var backups, connections metav1.PartialObjectMetadataList
	backups.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("SecretList"))
	connections.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("ConnectionList"))
	reader := c.operator.APIReader
	byType := client.MatchingFields{"type": string(controller.BackupSecretType)}
	if err := reader.List(ctx, &backups, client.InNamespace(c.operator.Options.BackupNamespace), byType); err != nil {
		return fmt.Errorf("listing the backups: %w", err)
	}
	// The list is not found once the CRD is deleted, and then no Connection is left.
	if err := reader.List(ctx, &connections); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("listing the Connections: %w", err)
	}
	used := sets.New[string]()
	for _, connection := range connections.Items {
		used.Insert(backupName(connection.UID))
	}
	var failures error
	for _, backup := range backups.Items {
		if !used.Has(backup.Name) {
			failures = errors.Join(failures, client.IgnoreNotFound(c.operator.Client.Delete(ctx, &backup)))
		}
	}
	return failures
}
