// Package controller is the reconcile loop that all of the operator's kinds share,
// with their status, finalizer and watches. Start reading at Reconcile in loop.go.
//
// What it means to reconcile and to finalize a kind is up to its Handler:
//
//   - Package connection checks a Connection's credentials, lists its OpenWhisk
//     namespace to find drift, and lets the other handlers write through it.
//   - Package resource deploys a Package, Function, Trigger, Rule or API.
//   - Package project deploys the manifests in a Git repository or a Flux source.
package controller

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/wskctl/wskctl/pkg/internal/isolate"
	"github.com/wskctl/wskctl/pkg/internal/source"
)

// Options are the operator's flags.
type Options struct {
	// Cluster tells this cluster's marks from those of others that share an OpenWhisk namespace.
	Cluster string
	// AllowedNetworks are the loopback and link-local networks that resources may reach.
	AllowedNetworks []netip.Prefix
	// SecretSelector hides the Secrets that it does not match.
	SecretSelector labels.Selector
	// BackupNamespace is where copies of the Connections' credentials are kept. If it is empty, none are.
	BackupNamespace string
	// OrphanAfter is how long a deletion waits for credentials.
	OrphanAfter time.Duration
	// HandoverTimeout is how long a resource waits to learn whether a Project wants, or gives up, an entity.
	HandoverTimeout time.Duration
	// AnswerTimeout is how long a server may take over a small request before its Connection is not ready.
	AnswerTimeout time.Duration
	// TempDir receives checkouts and downloads. The caller removes it.
	TempDir string
	// Builds configures the bundling of the Projects' code.
	Builds isolate.Options
	// Workers is how many resources of each kind are reconciled at once.
	Workers   int
	UserAgent string
}

// Operator holds what the controllers of all kinds have in common.
type Operator struct {
	Options Options
	Manager manager.Manager
	// Client reads from the cache, which has only this shard. APIReader reads from the API server.
	Client    client.Client
	APIReader client.Reader
	Fetcher   *source.Fetcher
	// OnSlow is given the key of a resource's Connection once its reconcile has taken half of AnswerTimeout.
	OnSlow func(connection client.ObjectKey)

	events    events.EventRecorder
	statuses  statusClient
	informers *Informers
	// loops has the loop of each registered kind, by the kind's name.
	loops map[string]*loop
}

// New returns an Operator that has no controllers until Register adds them. The manager's cache must use the informers.
func New(mgr manager.Manager, informers *Informers, options Options) (*Operator, error) {
	restClient, err := newRESTClient(mgr)
	if err != nil {
		return nil, err
	}
	informers.rest = restClient
	return &Operator{
		Options:   options,
		Manager:   mgr,
		Client:    mgr.GetClient(),
		APIReader: mgr.GetAPIReader(),
		Fetcher:   source.NewFetcher(source.Options{Policy: source.BlockLocalAddresses(options.AllowedNetworks), TempDir: options.TempDir}),
		events:    mgr.GetEventRecorder("wskctl-operator"),
		statuses:  statusClient{restClient},
		informers: informers,
		loops:     map[string]*loop{},
	}, nil
}

// Handler does the work that is particular to a kind. It may change the status of
// the Reconciliation's object, which the loop then saves. ResultOf says how the
// errors that it returns become conditions.
type Handler interface {
	// Reconcile makes OpenWhisk match the object, and calls MarkReady if it succeeds.
	// It must call AddFinalizer before its first write to OpenWhisk.
	Reconcile(ctx context.Context, r *Reconciliation) error
	// Finalize cleans up after a deleted object. The finalizer is removed once it returns nil.
	Finalize(ctx context.Context, r *Reconciliation) error
	// Forget drops what is kept in memory about a resource that is gone.
	Forget(kind string, key client.ObjectKey)
}

// Register adds a controller for the kind of the given empty object.
func (o *Operator) Register(ctx context.Context, empty Object, handler Handler) error {
	l := &loop{
		operator: o, kind: KindOf(empty), empty: empty, handler: handler,
		workers: newFairQueue(o.Options.Workers), tombstones: newTombstoneStore(),
	}
	o.loops[l.kind] = l
	if err := l.watch(ctx); err != nil {
		return fmt.Errorf("setting up the %s controller: %w", l.kind, err)
	}
	return nil
}
