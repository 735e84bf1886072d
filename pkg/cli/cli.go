// Package cli is the wskctl command line: it builds the root command, runs it and sets the exit code.
// The commands themselves are in the packages below pkg/internal/command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wskctl/wskctl/pkg/internal/command/activation"
	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/deploy"
	"github.com/wskctl/wskctl/pkg/internal/command/dev"
	"github.com/wskctl/wskctl/pkg/internal/command/envflag"
	"github.com/wskctl/wskctl/pkg/internal/command/flagtype"
	"github.com/wskctl/wskctl/pkg/internal/command/namespace"
	"github.com/wskctl/wskctl/pkg/internal/command/offline"
	"github.com/wskctl/wskctl/pkg/internal/command/release"
	"github.com/wskctl/wskctl/pkg/internal/command/wskdeploy"
	"github.com/wskctl/wskctl/pkg/internal/config"
)

// Exit codes.
const (
	exitOK      = 0
	exitFailure = 1
	exitChanges = 2
)

// Run runs wskctl and returns its exit code. Like os.Args, args starts with the
// program's name; if that is wskdeploy, it takes that program's commands. An
// interrupt stops the run gracefully; a second one ends the process.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop)

	c := console.New(stdin, stdout, stderr)
	err := execute(ctx, c, args)
	if err != nil && !console.IsSilent(err) {
		c.Errs.Error(err)
	}
	written := c.Streams.Close()
	if program, failed := errors.AsType[*console.ExitError](err); failed {
		return program.Code
	}
	switch {
	case written && err == nil:
		return exitOK
	case written && errors.Is(err, console.ErrChanges):
		return exitChanges
	default:
		return exitFailure
	}
}

func execute(ctx context.Context, c *console.Console, args []string) error {
	words := append([]string{}, args[min(len(args), 1):]...)
	root := newRootCommand(c)
	calledWskdeploy := len(args) > 0 && strings.TrimSuffix(strings.ToLower(filepath.Base(args[0])), ".exe") == wskdeploy.Name
	if calledWskdeploy {
		root = configureRoot(newWskdeployCommand(c), c)
		root.Example = strings.ReplaceAll(root.Example, "wskctl ", "")
	}
	if calledWskdeploy || len(words) > 0 && words[0] == wskdeploy.Name {
		words = wskdeploy.JoinParameterPairs(words)
	}
	root.SetArgs(words)
	return root.ExecuteContext(ctx)
}

func newRootCommand(c *console.Console) *cobra.Command {
	root := &cobra.Command{
		Use:   "wskctl",
		Short: "Deploy functions, triggers and rules to Apache OpenWhisk",
		Long: `wskctl makes an OpenWhisk namespace match your manifests. It shows a plan,
writes only what changed, and keeps its state on the server.`,
		Example: `  wskctl init                 # start a project
  wskctl dev                  # try it in a local sandbox, save by save
  wskctl test                 # run its checks in a fresh sandbox
  wskctl plan                 # what would change on the server?
  wskctl deploy --prune       # make it so`,
		Version: config.Version(),
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			return flagtype.RefuseEmpty(cmd, "apihost", "auth", "token", "config", "namespace", "name", "only", "adopt-from", "env", "env-file")
		},
	}
	root.AddCommand(
		deploy.NewDeployCommand(c), deploy.NewPlanCommand(c), deploy.NewUndeployCommand(c),
		release.NewHistoryCommand(c), release.NewRollbackCommand(c),
		offline.NewValidateCommand(c), offline.NewGraphCommand(c), offline.NewRenderCommand(c),
		namespace.NewExportCommand(c), namespace.NewListCommand(c), namespace.NewWhoAmICommand(c),
		activation.NewInvokeCommand(c), activation.NewFireCommand(c), activation.NewLogsCommand(c),
		activation.NewStatsCommand(c),
		dev.NewDevCommand(c), dev.NewTestCommand(c),
	)
	for _, cmd := range root.Commands() {
		cmd.Flags().SortFlags = false
		addTimeout(cmd, cmd.Flags())
		envflag.RegisterCompletion(cmd)
	}
	root.AddCommand(offline.NewInitCommand(c), dev.NewSandboxCommand(c), newWskdeployCommand(c), newVersionCommand(c))
	addCompletionCommand(configureRoot(root, c))
	return root
}

func newWskdeployCommand(c *console.Console) *cobra.Command {
	cmd := wskdeploy.NewCommand(c)
	addTimeout(cmd, cmd.PersistentFlags())
	cmd.AddCommand(newVersionCommand(c))
	return cmd
}

func newVersionCommand(c *console.Console) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print wskctl's version",
		Example: "  wskctl version",
		Args:    cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			c.Out.Linef("wskctl %s (%s, %s/%s)", config.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}

// addTimeout adds the flag --timeout, and applies it to the command and its subcommands.
func addTimeout(cmd *cobra.Command, flags *pflag.FlagSet) {
	limit := flags.Duration("timeout", 0, "stop the whole run after this `DURATION`, such as 90s or 5m (default no limit)")
	for _, command := range append([]*cobra.Command{cmd}, cmd.Commands()...) {
		run := command.RunE
		command.RunE = func(cmd *cobra.Command, args []string) error {
			return console.RunWithTimeout(cmd.Context(), *limit, func(ctx context.Context) error {
				cmd.SetContext(ctx)
				return run(cmd, args)
			})
		}
	}
}

// configureRoot prepares a command to be the whole program.
func configureRoot(root *cobra.Command, c *console.Console) *cobra.Command {
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SetOut(c.Out.Out)
	root.SetErr(c.Errs.Out)
	root.SetFlagErrorFunc(flagError)

	// An unknown help topic must fail, where cobra would exit with 0.
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, topic []string) error {
		_, _, err := root.Find(topic)
		return err
	}
	return root
}

// flagError points to the help. It does not quote what follows an unknown
// shorthand, which may be a key.
func flagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() != "" {
		err = fmt.Errorf("unknown flag: -%s", unknown.GetSpecifiedName())
	}
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

// addCompletionCommand adds cobra's completion command, with examples.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Example = `  source <(wskctl completion bash)
  wskctl completion zsh > "${fpath[1]}/_wskctl"
  wskctl completion fish | source`
	// Otherwise an unknown shell would get the help and exit 0.
	completion.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
}
