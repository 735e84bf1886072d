package controller

import (
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
)

const (
	// KindConnection is the kind that all the other kinds deploy through.
	KindConnection = "Connection"
	// KindProject is the kind that deploys a repository.
	KindProject = "Project"
)

// Object is a resource of any of our kinds.
type Object interface {
	client.Object
	GetStatus() *v1alpha1.Status
}

// EntityObject is a resource that declares one entity: a Package, Function, Trigger, Rule or API.
type EntityObject interface {
	Object
	GetEntitySpec() *v1alpha1.EntitySpec
	GetEntityStatus() *v1alpha1.EntityStatus
}

// KindOf returns a resource's kind. It goes by the Go type, as a decoded object may have an empty TypeMeta.
func KindOf(obj Object) string { return reflect.TypeOf(obj).Elem().Name() }

// Describe names a resource in a sentence, such as "Function checkout".
func Describe(obj Object) string { return KindOf(obj) + " " + obj.GetName() }

// DescribeSome names the first few resources. It sorts them, so that a status does not change with their order.
func DescribeSome(objects []Object) string {
	const shown = 3
	unique := sets.New[string]()
	for _, obj := range objects {
		unique.Insert(Describe(obj))
	}
	names := sets.List(unique)
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// IsDeleting reports whether an object has been deleted and waits for its finalizers.
func IsDeleting(obj client.Object) bool { return !obj.GetDeletionTimestamp().IsZero() }

// HasFinalizer reports whether an object has our finalizer, and so may have been written to OpenWhisk.
func HasFinalizer(obj client.Object) bool {
	return controllerutil.ContainsFinalizer(obj, v1alpha1.Finalizer)
}

// ForcesFeeds reports whether a trigger may be deleted or changed although its feed refuses to unregister it.
func ForcesFeeds(obj client.Object) bool {
	return obj.GetAnnotations()[v1alpha1.ForceFeedsAnnotation] == "true"
}

// IsReady reports whether a resource is Ready for its current generation.
func IsReady(obj Object) bool {
	status := obj.GetStatus()
	return !IsDeleting(obj) && status.ObservedGeneration == obj.GetGeneration() &&
		meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReady)
}

// ReadyReason returns the reason of the Ready condition, which is empty before the first reconcile.
func ReadyReason(obj Object) string {
	if ready := meta.FindStatusCondition(obj.GetStatus().Conditions, v1alpha1.ConditionReady); ready != nil {
		return ready.Reason
	}
	return ""
}

// NewMetadata returns an empty object for a request that needs only a resource's metadata.
func NewMetadata(kind schema.GroupVersionKind) *metav1.PartialObjectMetadata {
	var metadata metav1.PartialObjectMetadata
	metadata.SetGroupVersionKind(kind)
	return &metadata
}

func deepCopy(obj Object) Object { return obj.DeepCopyObject().(Object) }
