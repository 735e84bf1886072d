package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const pollInterval = time.Second

// waitFlags are --wait and --timeout.
type waitFlags struct {
	enabled bool
	timeout time.Duration
}

func (w *waitFlags) add(cmd *cobra.Command, usage string) {
	cmd.Flags().BoolVar(&w.enabled, "wait", false, usage)
	cmd.Flags().DurationVar(&w.timeout, "timeout", 5*time.Minute, "how long to wait")
}

func (w *waitFlags) check(cmd *cobra.Command) error {
	if cmd.Flags().Changed("timeout") && (!w.enabled || w.timeout <= 0) {
		return errors.New("--timeout needs --wait, and a duration above zero")
	}
	return nil
}

func newStatusCommand(env *environment) *cobra.Command {
	var (
		waiting waitFlags
		commit  string
	)
	cmd := &cobra.Command{
		Use:   "status [KIND/NAME...]",
		Short: "Show what is not ready, and why",
		Long: `Status draws each Connection's resources, each above those that it needs, and
then the root causes: the resources that the others are waiting for.`,
		Example: `  kubectl wsk status
  kubectl wsk status rule/settle          # one resource, and what it needs
  kubectl wsk status --wait --timeout 2m  # exit 1 unless all become ready
  kubectl wsk status project/shop --wait --revision "$(git rev-parse HEAD)"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := waiting.check(cmd); err != nil {
				return err
			}
			if cmd.Flags().Changed("revision") {
				if err := checkRevision(commit, waiting.enabled); err != nil {
					return err
				}
			}
			refs, err := env.connect(args...)
			if err != nil {
				return err
			}
			if waiting.enabled {
				return env.waitUntilReady(cmd.Context(), refs, revision(commit), waiting.timeout)
			}
			return env.status(cmd.Context(), refs)
		},
	}
	waiting.add(cmd, "wait until all are ready; fail as soon as one is stalled")
	cmd.Flags().StringVar(&commit, "revision", "", "with --wait, wait until the Projects have deployed this `commit`")
	env.addAllNamespacesFlag(cmd)
	return cmd
}

func (e *environment) status(ctx context.Context, refs []ref) error {
	nodes, err := e.snapshot(ctx, refs)
	if err != nil {
		return err
	}
	if len(nodes) == 0 {
		e.errs.Linef("%s", e.nothingFound())
	}
	e.draw(nodes)
	return nil
}

// waitUntilReady draws the last state that it saw, however the wait ends. The revision may be empty.
func (e *environment) waitUntilReady(ctx context.Context, refs []ref, awaited revision, timeout time.Duration) error {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("not ready after %s", timeout))
	defer cancel()

	var nodes []*node
	err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		latest, err := e.snapshot(ctx, refs)
		if err != nil {
			return false, err
		}
		nodes = latest
		if len(nodes) == 0 {
			return false, errors.New(e.nothingFound())
		}
		if awaited != "" {
			if err := awaited.markPending(nodes, refs); err != nil {
				return false, err
			}
		}
		if i := slices.IndexFunc(nodes, func(n *node) bool { return n.state == stateStalled }); i >= 0 {
			return false, fmt.Errorf("%s is stalled", e.label(nodes[i].ref))
		}
		return !slices.ContainsFunc(nodes, (*node).isUnready), nil
	})
	e.draw(nodes)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// snapshot returns the named resources with all that they need, or else everything.
func (e *environment) snapshot(ctx context.Context, refs []ref) ([]*node, error) {
	var resources []*node
	for _, k := range kinds() {
		items, err := e.list(ctx, k)
		if apierrors.IsNotFound(err) {
			return nil, fmt.Errorf("the cluster has no kind %s; install the operator's CRDs", k)
		} else if err != nil {
			return nil, fmt.Errorf("listing %s: %w", k.plural(), err)
		}
		for _, item := range items {
			resources = append(resources, newNode(k, item.(resource)))
		}
	}
	link(resources)
	if len(refs) == 0 {
		return withNeeds(resources), nil
	}
	var named []*node
	for _, r := range refs {
		i := slices.IndexFunc(resources, func(n *node) bool { return n.ref == r })
		if i < 0 {
			return nil, fmt.Errorf("%s not found in the namespace %s", r, r.namespace)
		}
		named = append(named, resources[i])
	}
	return withNeeds(named), nil
}

func (e *environment) list(ctx context.Context, k kind) ([]runtime.Object, error) {
	list, err := e.cluster.Scheme().New(k.listGVK())
	if err != nil {
		return nil, err
	}
	if err := e.cluster.List(ctx, list.(client.ObjectList), client.InNamespace(e.namespace)); err != nil {
		return nil, err
	}
	return meta.ExtractList(list)
}
