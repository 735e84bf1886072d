// Package dev has the commands dev and sandbox, which run a local stand-in for OpenWhisk.
package dev

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/deployment"
	"github.com/wskctl/wskctl/pkg/internal/command/devloop"
	"github.com/wskctl/wskctl/pkg/internal/command/input"
	"github.com/wskctl/wskctl/pkg/internal/config"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

type devOptions struct {
	sandboxOptions
	runner  deployment.Runner
	request engine.DeployOptions
	once    bool
}

// NewDevCommand returns the command dev.
func NewDevCommand(c *console.Console) *cobra.Command {
	var o devOptions
	o.Console = c
	o.runner = deployment.Runner{Console: c, Format: console.Text, Yes: true}
	cmd := &cobra.Command{
		Use:   "dev [PATH]",
		Short: "Deploy to a local sandbox, and again on every save",
		Long: `Dev starts a sandbox, deploys the project to it and prints the URLs. Until it is
interrupted, it deploys again on every save and shows the functions' logs. It
needs no OpenWhisk and no credentials, and never talks to your real server.
Running functions needs node or python3.

A project's URLs are the same at each start. In another terminal, --dev points
any command at this sandbox.`,
		Example: `  wskctl dev examples/hello
  wskctl invoke --dev hello/greet -p name=Ada   # in another terminal

  wskctl dev --inspect                          # and attach a Node.js debugger
  wskctl dev --once                             # in CI: does the project deploy?`,
		RunE: o.run,
	}
	cmd.Flags().BoolVar(&o.once, "once", false, "exit after deploying")
	o.runner.Input.Register(cmd)
	input.RegisterName(cmd, &o.request.Name)
	cmd.Flags().BoolVar(&o.request.NoFeeds, "no-feeds", false, "leave the triggers' feeds unregistered")
	deployment.RegisterNoChecks(cmd.Flags(), &o.request.Checks)
	deployment.RegisterOptions(cmd.Flags(), &o.request)
	o.register(cmd, "a port of 127.0.0.1 that the project keeps, from 3233 up")
	o.registerPlatform(cmd)
	registerInspect(cmd, &o.inspect)
	return cmd
}

func (o *devOptions) run(cmd *cobra.Command, args []string) error {
	if !o.once && o.runner.Input.ReadsStdin(args) {
		return errors.New("dev cannot watch stdin; name files or directories, or pass --once")
	}
	if o.once && o.inspect != "" {
		return errors.New("--once ends before a debugger could attach; pass one of --once and --inspect")
	}
	var err error
	o.directory, err = config.ProjectDirectory(o.runner.Input.Paths(args))
	if err != nil {
		return err
	}
	o.keepURLs = !o.once
	if err := o.runner.Configure(cmd.Context(), args); err != nil {
		return err
	}
	loader, err := o.runner.Input.NewLoader(cmd.Context(), o.Console, convert.Full)
	if err != nil {
		return err
	}
	// The sandbox holds only this project, so it can simply mirror the files.
	options := o.request
	options.Prune = true
	options.Adopt = true
	return o.withProjectSandbox(cmd.Context(), loader, func(ctx context.Context, sandbox openwhisk.Target) error {
		o.runner.Target.UseOwnSandbox(sandbox)
		options := o.runner.DeployOptions(options)
		if o.once {
			return o.runner.Deploy(ctx, loader.Load, options)
		}
		loop, err := devloop.Start(ctx, &o.runner, loader, options)
		if err != nil {
			return err
		}
		defer loop.Close()
		return o.publish(sandbox, func() error { return loop.Run(ctx) })
	})
}
