package dev

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/deployment"
	"github.com/wskctl/wskctl/pkg/internal/command/flagtype"
	"github.com/wskctl/wskctl/pkg/internal/command/input"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/environment"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/shell"
	"github.com/wskctl/wskctl/pkg/sandbox"
)

type testOptions struct {
	sandboxOptions
	runner  deployment.Runner
	request engine.DeployOptions
}

// NewTestCommand returns the command test.
func NewTestCommand(c *console.Console) *cobra.Command {
	var o testOptions
	o.Console = c
	o.runner = deployment.Runner{Console: c, Yes: true}
	o.listen = "127.0.0.1:0"
	cmd := &cobra.Command{
		Use:        "test [PATH] [-- COMMAND]",
		SuggestFor: []string{"check", "verify"},
		Short:      "Run the checks, and your own tests, in a fresh sandbox",
		Long: `Test starts a sandbox of its own, deploys the project to it and runs the functions'
checks. If they pass, it runs COMMAND with WHISK_APIHOST, WHISK_AUTH and
WSKCTL_WEB_URL set, and exits with COMMAND's exit code. It needs no OpenWhisk
and no credentials, and never talks to your real server.`,
		Example: `  wskctl test
  wskctl test shop -- npm test
  wskctl test -- sh -c 'curl --fail "$WSKCTL_WEB_URL/hello/greet"'`,
		RunE: o.run,
	}
	o.runner.Input.Register(cmd)
	input.RegisterName(cmd, &o.request.Name)
	cmd.Flags().BoolVar(&o.request.NoFeeds, "no-feeds", false, "leave the triggers' feeds unregistered")
	deployment.RegisterNoChecks(cmd.Flags(), &o.request.Checks)
	deployment.RegisterOptions(cmd.Flags(), &o.request)
	o.registerPlatform(cmd)
	flagtype.Output(cmd, &o.runner.Format, console.Text, console.JSON)
	return cmd
}

func (o *testOptions) run(cmd *cobra.Command, args []string) error {
	var command []string
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		command = args[dash:]
		args = args[:dash]
		if err := o.checkCommand(command); err != nil {
			return err
		}
	}
	if err := o.runner.Configure(cmd.Context(), args); err != nil {
		return err
	}
	loader, err := o.runner.Input.NewLoader(cmd.Context(), o.Console, convert.Full)
	if err != nil {
		return err
	}
	return o.withProjectSandbox(cmd.Context(), loader, func(ctx context.Context, server openwhisk.Target) error {
		hasChecks, err := o.deploy(ctx, loader, server)
		switch {
		case err != nil:
			return err
		case command != nil:
			return o.runCommand(ctx, command, server)
		case !hasChecks:
			o.Warnf("no function was called, as the project has no checks; add spec.checks to a function, or give a command after --")
		}
		return nil
	})
}

// checkCommand finds what would stop the command, before the time for a deploy is spent.
func (o *testOptions) checkCommand(command []string) error {
	if len(command) == 0 {
		// An unset shell variable must not make the tests pass.
		return errors.New("there is no command after --; give one, or leave out the dashes")
	}
	if o.runner.Format != console.Text {
		return errors.New("the command's output would be mixed with the document; leave out --output")
	}
	if _, err := exec.LookPath(command[0]); err != nil {
		return fmt.Errorf("cannot run %q: %w; name a program and then its arguments, or use sh -c", command[0], errors.Unwrap(err))
	}
	return nil
}

// deploy deploys the project and runs its checks, and reports whether it has any.
func (o *testOptions) deploy(ctx context.Context, loader *input.Loader, server openwhisk.Target) (hasChecks bool, err error) {
	o.runner.Target.UseOwnSandbox(server)
	err = o.runner.Deploy(ctx, func(ctx context.Context) (*project.Project, error) {
		loaded, err := loader.Load(ctx)
		hasChecks = err == nil && slices.ContainsFunc(loaded.Entities(), func(e *entity.Entity) bool { return len(e.Checks) > 0 })
		return loaded, err
	}, o.runner.DeployOptions(o.request))
	return hasChecks, err
}

// runCommand gives the command the sandbox in place of the user's own server.
func (o *testOptions) runCommand(ctx context.Context, command []string, server openwhisk.Target) error {
	o.Out.Linef("")
	variables := environment.ServerVariables(server.Host, server.Key, server.Host+"/api/v1/web/guest")
	if o.platform == string(sandbox.Adobe) {
		// Adobe's libraries would otherwise take the real namespace from .env.
		variables = append(variables,
			"AIO_RUNTIME_APIHOST="+server.Host, "AIO_RUNTIME_AUTH="+string(server.Key), "AIO_RUNTIME_NAMESPACE=guest")
	}
	return o.RunProgram(ctx, command, append(shell.WithoutCredentials(os.Environ()), variables...))
}
