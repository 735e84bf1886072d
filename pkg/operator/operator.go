// Package operator is wskctl-operator: it parses the flags, and starts the controllers and the endpoints.
package operator

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	runtimelog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/isolate"
)

const program = "wskctl-operator"

// Run runs the operator until ctx ends or a signal arrives, and returns its
// exit code. Like os.Args, args starts with the program's name. Logs go to
// stderr. The Kubernetes libraries keep their loggers and metrics in globals,
// so a process can start the operator only once, and before it uses them itself.
//
// To bundle a Project's code, the operator starts its own program again with one
// argument. The program must pass that to Run too, and then exit with its code.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	if len(args) == 2 && args[1] == isolate.ChildArgument {
		return isolate.RunChild(ctx, os.Stdin, stdout)
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the process.

	code := 0
	o := &options{}
	cmd := &cobra.Command{
		Use:   program,
		Short: "Keep Apache OpenWhisk equal to the resources in a cluster",
		Example: `  wskctl-operator --namespace shop  # from a laptop, with its kubeconfig
  wskctl-operator --leader-elect --watch-label-selector shard=eu`,
		Version:       version(),
		Args:          cobra.NoArgs,
		SilenceErrors: true,
		SilenceUsage:  true,
		PreRunE:       func(*cobra.Command, []string) error { return o.complete() },
		Run: func(cmd *cobra.Command, _ []string) {
			log := o.log.newLogger(stderr)
			if err := runManager(cmd.Context(), o, log); err != nil {
				log.Error(err, "The operator failed")
				code = 1
			}
		},
	}
	o.addFlags(cmd.Flags())
	cmd.SetArgs(append([]string{}, args[min(len(args), 1):]...))
	cmd.SetOut(stdout)
	cmd.SetErr(stderr)
	if err := cmd.ExecuteContext(ctx); err != nil {
		fmt.Fprintf(stderr, "error: %v\n", err)
		return 1
	}
	return code
}

func runManager(ctx context.Context, o *options, log logr.Logger) error {
	runtimelog.SetLogger(log)
	klog.SetLogger(log)
	ctx = logr.NewContext(ctx, log)

	if err := removeAbandonedTempDirs(os.TempDir()); err != nil {
		log.Error(err, "Could not remove the temporary files of earlier runs")
	}
	tempDir, err := newTempDir(os.TempDir())
	if err != nil {
		// Resources with inline code still work, and the others say what they lack.
		log.Error(err, "Projects and code.url need a writable temporary directory; mount a volume at /tmp, or set TMPDIR")
	} else {
		o.controller.TempDir = tempDir.files()
		defer func() { _ = tempDir.remove() }() // The next start removes what is left.
	}

	certificate, err := newCertificate(o.certDir)
	if err != nil {
		return fmt.Errorf("preparing the TLS certificate: %w", err)
	}
	config, ownNamespace, err := loadConfig(o)
	if err != nil {
		return fmt.Errorf("reading the kubeconfig: %w", err)
	}
	if o.backUpCredentials {
		o.controller.BackupNamespace = ownNamespace
	}
	informers := &controller.Informers{Namespace: o.namespace, Shard: o.shard}
	mgr, err := newManager(o, config, informers, ownNamespace, certificate, log)
	if err != nil {
		return err
	}
	if err := addControllers(ctx, mgr, informers, o.controller); err != nil {
		return err
	}
	if err := addEndpoints(ctx, mgr, o.operationsAddress, certificate); err != nil {
		return err
	}
	log.Info("Starting", "version", version(), "cluster", o.controller.Cluster, "namespace", o.namespace, "shard", o.shard.String())
	return mgr.Start(ctx)
}

// version returns the version that Go stamps from the module or the git tag.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
