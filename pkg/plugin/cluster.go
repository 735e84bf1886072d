package plugin

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/view"
)

// requestTimeout ends a request to an API server that never answers.
const requestTimeout = time.Minute

// fieldOwner must not start with "kubectl", as the program's name does. Flux
// undoes the edits of such managers, which would end a rollback behind the user's back.
const fieldOwner = "wskctl"

// connect makes the client and settles the namespace. It returns the resources that args name there.
func (e *environment) connect(args ...string) ([]ref, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = e.kubeconfig
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{
		CurrentContext: e.context,
		Context:        clientcmdapi.Context{Namespace: e.namespace},
	})
	config, err := loader.ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config.QPS = -1 // The plugin makes one request at a time, which is limit enough.
	config.Timeout = requestTimeout
	config.WarningHandlerWithContext = warningPrinter{e.errs}

	e.cluster, err = newClient(config)
	if err != nil {
		return nil, fmt.Errorf("making the Kubernetes client: %w", err)
	}
	if e.allNamespaces {
		e.namespace = ""
		if len(args) > 0 {
			return nil, errors.New("a name is unique only within one namespace; use -n instead of -A")
		}
		return nil, nil
	}
	e.namespace, _, err = loader.Namespace()
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig's namespace: %w", err)
	}
	refs := make([]ref, len(args))
	for i, arg := range args {
		refs[i], err = parseRef(arg, e.namespace)
		if err != nil {
			return nil, err
		}
	}
	return refs, nil
}

// connectTo is connect for one resource, which has the given kind unless the argument is KIND/NAME.
func (e *environment) connectTo(k kind, arg string) (ref, error) {
	if !strings.Contains(arg, "/") {
		arg = k.singular() + "/" + arg
	}
	refs, err := e.connect(arg)
	if err != nil {
		return ref{}, err
	}
	return refs[0], nil
}

// newClient makes a client that avoids API discovery, which is unreliable while CRDs come and go.
func newClient(config *rest.Config) (client.Client, error) {
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	mapper := meta.NewDefaultRESTMapper(scheme.PrioritizedVersionsAllGroups())
	for _, k := range kinds() {
		mapper.Add(k.gvk(), meta.RESTScopeNamespace)
	}
	return client.New(config, client.Options{Scheme: scheme, Mapper: mapper, FieldOwner: fieldOwner})
}

// label names a resource in the output. It includes the namespace if all namespaces are shown.
func (e *environment) label(r ref) string {
	if e.allNamespaces {
		return r.namespace + "/" + r.String()
	}
	return r.String()
}

// nothingFound returns the message for an empty selection.
func (e *environment) nothingFound() string {
	if e.allNamespaces {
		return "no resources found"
	}
	return "no resources found in the namespace " + e.namespace
}

// warningPrinter shows the API server's warnings.
type warningPrinter struct{ view.Printer }

func (p warningPrinter) HandleWarningHeaderWithContext(_ context.Context, _ int, _, message string) {
	p.Linef("warning: %s", message)
}
