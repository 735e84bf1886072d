package operator

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
)

func newManager(
	o *options, config *rest.Config, informers *controller.Informers, ownNamespace string, certificate certificate, log logr.Logger,
) (manager.Manager, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, fmt.Errorf("building the scheme: %w", err)
	}
	mgr, err := manager.New(config, manager.Options{
		Scheme: scheme,
		Logger: log,
		Cache:  cacheOptions(informers),

		MapperProvider: newMapper,
		// Caching these would hold the data of the whole cluster in memory.
		Client: client.Options{Cache: &client.CacheOptions{DisableFor: []client.Object{&corev1.Secret{}, &corev1.ConfigMap{}}}},

		HealthProbeBindAddress: o.healthAddress,
		Metrics: metricsserver.Options{
			BindAddress:    cmp.Or(o.metricsAddress, disabled),
			SecureServing:  true,
			TLSOpts:        []func(*tls.Config){certificate.configure},
			FilterProvider: filters.WithAuthenticationAndAuthorization,
		},

		LeaderElection:                o.election.enabled,
		LeaderElectionID:              o.leaseName(),
		LeaderElectionNamespace:       cmp.Or(o.election.namespace, ownNamespace),
		LeaderElectionReleaseOnCancel: true,
		LeaseDuration:                 &o.election.leaseDuration,
		RenewDeadline:                 &o.election.renewDeadline,
		RetryPeriod:                   &o.election.retryPeriod,
	})
	if meta.IsNoMatchError(err) {
		return nil, fmt.Errorf("%w; install the CRDs first", err)
	} else if err != nil {
		return nil, fmt.Errorf("making the manager: %w", err)
	}
	return mgr, nil
}

// loadConfig also returns the namespace of the context, or of the Pod.
func loadConfig(o *options) (*rest.Config, string, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = o.kubeconfig
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{})
	config, err := loader.ClientConfig()
	if err != nil {
		return nil, "", err
	}
	config.UserAgent = o.controller.UserAgent
	config.QPS = -1 // API Priority and Fairness on the server is the limit.
	config.Wrap(limitNesting)
	namespace, _, err := loader.Namespace()
	return config, namespace, err
}

func cacheOptions(informers *controller.Informers) cache.Options {
	shard := cache.ByObject{Label: informers.Shard}
	metadataOnly := cache.ByObject{Transform: stripSecretOrConfigMap}
	options := cache.Options{
		NewInformer:      informers.New,
		DefaultTransform: stripResource,
		ByObject: map[client.Object]cache.ByObject{
			&v1alpha1.Connection{}: shard,
			&v1alpha1.Project{}:    shard,
			&v1alpha1.Package{}:    shard,
			&v1alpha1.Function{}:   shard,
			&v1alpha1.Trigger{}:    shard,
			&v1alpha1.Rule{}:       shard,
			&v1alpha1.API{}:        shard,
			&corev1.Secret{}:       metadataOnly,
			&corev1.ConfigMap{}:    metadataOnly,
		},
	}
	if informers.Namespace != "" {
		options.DefaultNamespaces = map[string]cache.Config{informers.Namespace: {}}
	}
	return options
}

// stripResource drops managedFields and kubectl's last-applied-configuration, which
// take most of a cached resource's memory and are never read.
func stripResource(item any) (any, error) {
	object, ok := item.(client.Object)
	if !ok {
		return item, nil
	}
	if object.GetManagedFields() != nil {
		object.SetManagedFields(nil)
	}
	if annotations := object.GetAnnotations(); annotations[corev1.LastAppliedConfigAnnotation] != "" {
		delete(annotations, corev1.LastAppliedConfigAnnotation)
		if len(annotations) == 0 {
			annotations = nil
		}
		object.SetAnnotations(annotations)
	}
	return item, nil
}

// stripSecretOrConfigMap also drops the annotations, because kubectl apply
// leaves a copy of the data in one.
func stripSecretOrConfigMap(item any) (any, error) {
	if object, ok := item.(client.Object); ok {
		object.SetManagedFields(nil)
		object.SetAnnotations(nil)
	}
	return item, nil
}
