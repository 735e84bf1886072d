// Package plugin is kubectl wsk, which inspects and controls the operator's
// resources. It talks only to Kubernetes, never to OpenWhisk.
package plugin

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/internal/view"
)

// Run runs kubectl wsk and returns its exit code. Like os.Args, args starts
// with the program's name.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()

	streams := view.OpenStreams(stdout, stderr)
	env := &environment{out: view.Printer{Out: streams.Out}, errs: view.Printer{Out: streams.Errs}}
	root := newRootCommand(env)
	root.SetArgs(append([]string{}, args[min(len(args), 1):]...))
	err := root.ExecuteContext(ctx)
	if err != nil {
		env.errs.Error(err)
	}
	written := streams.Close()
	if err != nil || !written {
		return 1
	}
	return 0
}

// environment is what every command gets: the streams, the shared flags and the cluster that they select.
type environment struct {
	out, errs view.Printer

	// After connect, namespace is empty only if all namespaces are selected.
	kubeconfig, context, namespace string
	allNamespaces                  bool

	// cluster is set by connect.
	cluster client.Client
}

func newRootCommand(env *environment) *cobra.Command {
	root := &cobra.Command{
		Use:         "kubectl-wsk",
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl wsk"},
		Short:       "Show and steer the OpenWhisk resources in a cluster",
		Example: `  kubectl wsk status                       # what is not ready, and why?
  kubectl wsk scale checkout --replicas 3  # cap a function's containers
  kubectl wsk sync function/checkout       # reconcile it now
  kubectl wsk rollback shop                # go back to a Project's last good release`,
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.SetOut(env.out.Out)
	root.SetErr(env.errs.Out)
	flags := root.PersistentFlags()
	flags.StringVar(&env.kubeconfig, "kubeconfig", "", "the kubeconfig `file` (default $KUBECONFIG, else ~/.kube/config)")
	flags.StringVar(&env.context, "context", "", "the kubeconfig context, by `name`")
	flags.StringVarP(&env.namespace, "namespace", "n", "", "the Kubernetes namespace, by `name` (default the context's)")
	root.AddCommand(
		newStatusCommand(env), newScaleCommand(env), newSyncCommand(env),
		newHistoryCommand(env), newRollbackCommand(env), newReleaseCommand(env),
	)
	return root
}

func (e *environment) addAllNamespacesFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&e.allNamespaces, "all-namespaces", "A", false, "work across all namespaces")
}
