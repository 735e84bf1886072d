package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
)

// acceptMetadata asks for an answer that does not repeat a function's code.
const acceptMetadata = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"

// statusClient replaces the status of a resource without sending its spec, which controller-runtime's
// client cannot do. That costs the API server less than a patch, for which it encodes the whole
// resource, merges the two documents and decodes the result.
type statusClient struct{ rest *rest.RESTClient }

// update saves obj's status and sets its resource version. It fails with a conflict if obj is out of date.
func (c statusClient) update(ctx context.Context, obj Object) error {
	kind := KindOf(obj)
	fields := reflect.ValueOf(obj).Elem()
	// The server takes nothing but the status, but older ones work out from the rest who manages the labels.
	body, err := json.Marshal(map[string]any{
		"apiVersion": v1alpha1.APIVersion, "kind": kind,
		"metadata": fields.FieldByName("ObjectMeta").Interface(), "status": fields.FieldByName("Status").Interface(),
	})
	if err != nil {
		return err
	}
	result := c.rest.Put().
		Namespace(obj.GetNamespace()).Resource(pluralOf(kind)).Name(obj.GetName()).SubResource("status").
		SetHeader("Accept", acceptMetadata).SetHeader("Content-Type", runtime.ContentTypeJSON).
		Body(body).
		Do(ctx)
	if err := result.Error(); err != nil {
		return err
	}
	answer, _ := result.Raw()
	var saved metav1.PartialObjectMetadata
	if err := json.Unmarshal(answer, &saved); err != nil {
		return fmt.Errorf("reading the answer: %w", err)
	}
	obj.SetResourceVersion(saved.ResourceVersion)
	return nil
}
