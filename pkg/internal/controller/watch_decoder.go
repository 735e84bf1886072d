package controller

import (
	"context"
	"encoding/json"
	"io"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/klog/v2"
)

// startWatch starts a watch on the resources of one of our kinds.
func (i *Informers) startWatch(ctx context.Context, empty Object, options metav1.ListOptions) (watch.Interface, error) {
	options.Watch = true
	options.LabelSelector = i.Shard.String()
	body, err := i.rest.Get().
		Namespace(i.Namespace).Resource(pluralOf(KindOf(empty))).
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion).
		Stream(ctx)
	if err != nil {
		return nil, err
	}
	decoder := watchDecoder{body: body, events: json.NewDecoder(body), empty: empty}
	reporter := apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding")
	return watch.NewStreamWatcherWithLogger(klog.FromContext(ctx), decoder, reporter), nil
}

// watchDecoder decodes the events of a kind that it knows beforehand. That of client-go parses
// each event twice more to find the kind, which is a tenth of the operator's work on a new resource.
type watchDecoder struct {
	body   io.Closer
	events *json.Decoder
	empty  Object
}

// Decode implements watch.Decoder.
func (d watchDecoder) Decode() (watch.EventType, runtime.Object, error) {
	var event struct {
		Type   watch.EventType `json:"type"`
		Object json.RawMessage `json:"object"`
	}
	if err := d.events.Decode(&event); err != nil {
		return "", nil, err
	}
	obj := d.empty.DeepCopyObject()
	if event.Type == watch.Error {
		obj = &metav1.Status{}
	}
	if err := utiljson.Unmarshal(event.Object, obj); err != nil {
		return "", nil, err
	}
	// client-go clears the kind too, so a resource looks the same from a watch as from a list.
	obj.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
	return event.Type, obj, nil
}

// Close implements watch.Decoder.
func (d watchDecoder) Close() { _ = d.body.Close() }
