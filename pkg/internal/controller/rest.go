package controller

import (
	"fmt"
	"strings"

	metainternalscheme "k8s.io/apimachinery/pkg/apis/meta/internalversion/scheme"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
)

// newRESTClient returns a client for our kinds that leaves encoding and decoding them to the caller.
func newRESTClient(mgr manager.Manager) (*rest.RESTClient, error) {
	config := rest.CopyConfig(mgr.GetConfig())
	config.APIPath = "/apis"
	config.GroupVersion = new(v1alpha1.GroupVersion)
	config.ContentType = runtime.ContentTypeJSON
	config.NegotiatedSerializer = metainternalscheme.Codecs.WithoutConversion()
	client, err := rest.RESTClientForConfigAndClient(config, mgr.GetHTTPClient())
	if err != nil {
		return nil, fmt.Errorf("making the client for statuses and watches: %w", err)
	}
	return client, nil
}

func pluralOf(kind string) string { return strings.ToLower(kind) + "s" }
