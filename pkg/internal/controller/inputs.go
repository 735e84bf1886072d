package controller

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/source"
)

// BackupSecretType is the type of the operator's copies of credentials. They come from all
// namespaces, so not even a resource in the operator's own namespace may read them.
const BackupSecretType corev1.SecretType = v1alpha1.Group + "/credentials-backup"

// Inputs reads all that a resource may read: the Secrets and ConfigMaps of its own
// namespace, and the URLs that the address policy allows. It has no files and no
// environment. It remembers how reads failed, to tell whether a retry can help.
type Inputs struct {
	// OnRead, if it is set, is given the ReadsKey of each Secret and ConfigMap before that is read.
	OnRead func(key string)
	// Missing says that something was not found, which a watch will report if it appears.
	Missing bool

	operator  *Operator
	namespace string
	deleting  bool

	mu sync.Mutex
	// read has each object as it was first read, so that its keys agree with one another.
	read map[string]convert.Data
	// transient says that a read may succeed on a retry, and permanent that one never will.
	transient, permanent bool
}

// NewInputs returns a reader for this reconcile. No value is cached beyond it.
func (r *Reconciliation) NewInputs() *Inputs {
	return &Inputs{
		operator: r.Operator, namespace: r.Object.GetNamespace(), deleting: IsDeleting(r.Object), read: map[string]convert.Data{},
	}
}

// Secret returns the data of a Secret. Its error has been through Classify.
func (in *Inputs) Secret(ctx context.Context, name string) (map[string][]byte, error) {
	data, err := in.Resolve(ctx, convert.Reference{Kind: convert.Secret, Name: name})
	if err != nil {
		return nil, in.Classify(Wording().Explain(err))
	}
	return data.Values, nil
}

// Resolve implements convert.Resolver.
func (in *Inputs) Resolve(ctx context.Context, ref convert.Reference) (data convert.Data, err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	key := ReadsKey(ref.Kind, ref.Name)
	data, known := in.read[key]
	if !known {
		data.Values, err = in.get(ctx, ref)
		if err != nil {
			return data, err
		}
		in.read[key] = data
	}
	if _, has := data.Values[ref.Key]; ref.Key != "" && !has {
		in.Missing = true
	}
	return data, nil
}

// get reads a Secret or a ConfigMap, and records how that failed.
func (in *Inputs) get(ctx context.Context, ref convert.Reference) (map[string][]byte, error) {
	if len(validation.IsDNS1123Subdomain(ref.Name)) > 0 {
		in.permanent = true
		return nil, diag.Advise(fmt.Errorf("%s cannot exist", ref), "name one in this namespace")
	}
	if in.OnRead != nil {
		in.OnRead(ReadsKey(ref.Kind, ref.Name))
	}
	values, visible, err := in.getValues(ctx, ref)
	if client.IgnoreNotFound(err) != nil {
		in.transient = true
		return nil, fmt.Errorf("reading %s: %w", ref, err)
	}
	if err == nil && visible {
		return values, nil
	}

	in.Missing = true
	message := ref.String() + " does not exist"
	remedy := "create it in this namespace"
	// The message must not reveal whether a Secret that the selector hides exists.
	if selector := in.operator.Options.SecretSelector; ref.Kind == convert.Secret && !selector.Empty() {
		message += ", or does not match the operator's selector " + selector.String()
		remedy = "create it with those labels"
	}
	// Kubernetes creates nothing in a terminating namespace.
	if in.deleting {
		remedy = "restore it, unless the whole namespace is being deleted"
	}
	return nil, diag.Advise(&convert.NotFoundError{Message: message}, "%s", remedy)
}

func (in *Inputs) getValues(ctx context.Context, ref convert.Reference) (values map[string][]byte, visible bool, err error) {
	key := client.ObjectKey{Namespace: in.namespace, Name: ref.Name}
	if ref.Kind == convert.Secret {
		var secret corev1.Secret
		err = in.operator.APIReader.Get(ctx, key, &secret)
		visible = secret.Type != BackupSecretType && in.operator.Options.SecretSelector.Matches(labels.Set(secret.Labels))
		return secret.Data, visible, err
	}
	var configMap corev1.ConfigMap
	err = in.operator.APIReader.Get(ctx, key, &configMap)
	values = map[string][]byte{}
	maps.Copy(values, configMap.BinaryData)
	for name, text := range configMap.Data {
		values[name] = []byte(text)
	}
	return values, true, err
}

// Fetch implements bundle.Fetcher.
func (in *Inputs) Fetch(ctx context.Context, request source.Request) (*source.File, error) {
	file, err := in.operator.Fetcher.Fetch(ctx, request)
	in.RecordFetch(err)
	return file, err
}

// RecordFetch remembers whether a download that has ended is worth retrying.
func (in *Inputs) RecordFetch(err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if source.IsPermanent(err) {
		in.permanent = true
	} else if err != nil {
		in.transient = true
	}
}

// FailedTransiently reports whether a read failed in a way that a retry may get past.
func (in *Inputs) FailedTransiently() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.transient
}

// Classify returns the error for input that could not be used. How the reads
// failed decides whether the resource retries, waits or is stalled.
func (in *Inputs) Classify(message string) error {
	switch {
	case in.transient && !in.permanent:
		return errors.New(message)
	case in.Missing && !in.permanent:
		return Waiting("%s", message)
	default:
		return Invalid("%s", message)
	}
}
