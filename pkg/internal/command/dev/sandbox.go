package dev

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/flagtype"
	"github.com/wskctl/wskctl/pkg/internal/config"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/sandbox"
)

// sandboxOptions say how sandbox, dev and test start their sandbox.
type sandboxOptions struct {
	*console.Console
	listen   string
	auth     string
	platform string
	throttle bool
	encrypt  bool
	// inspect is the address for a debugger, or empty for none.
	inspect string
	// directory is where the sandbox belongs, so that --dev finds it from there.
	directory string
	// keepURLs asks for the port and the gateway's tenant that the directory had before.
	keepURLs bool
	// sourcePath is sandbox.Options.SourcePath.
	sourcePath func(function string) string
}

func (o *sandboxOptions) register(cmd *cobra.Command, defaultAddress string) {
	cmd.Flags().StringVar(&o.listen, "listen", "", "the `ADDRESS` to serve on, host:port (default "+defaultAddress+")")
	cmd.Flags().StringVarP(&o.auth, "auth", "u", "", "the `KEY` that the sandbox accepts, uuid:key (default a random one)")
}

// registerPlatformChoice adds the flag --platform.
func (o *sandboxOptions) registerPlatformChoice(cmd *cobra.Command, usage string) {
	var names []string
	for _, platform := range sandbox.Platforms() {
		names = append(names, string(platform))
	}
	flagtype.Choice(cmd, &o.platform, "platform", "", usage, names...)
}

// NewSandboxCommand returns the command sandbox.
func NewSandboxCommand(c *console.Console) *cobra.Command {
	o := sandboxOptions{Console: c, throttle: true}
	cmd := &cobra.Command{
		Use:   "sandbox",
		Short: "Serve a local stand-in for OpenWhisk",
		Long: `Sandbox serves OpenWhisk's API from memory, with the namespace guest, until it is
interrupted. It is for development and tests: it runs Node.js and Python
functions as your own processes, with no isolation.

It leaves its address and key in a private properties file, which --dev finds.`,
		Example: `  wskctl sandbox &
  wskctl deploy --dev examples/hello

  wskctl sandbox --listen 127.0.0.1:8080 --auth test:secret`,
		Args: cobra.NoArgs,
		RunE: o.run,
	}
	o.register(cmd, "127.0.0.1:3233, or any free port if that is taken")
	o.registerPlatformChoice(cmd, "the platform to stand in for")
	cmd.Flags().BoolVar(&o.encrypt, "encrypt-parameters", false, "encrypt the parameters of functions and packages, as some servers do")
	return cmd
}

func (o *sandboxOptions) run(cmd *cobra.Command, _ []string) (err error) {
	o.directory, err = config.ProjectDirectory(nil)
	if err != nil {
		return err
	}
	ctx, cancel := o.Streams.UntilOutputLost(cmd.Context())
	defer cancel()
	return o.withSandbox(ctx, func(ctx context.Context, target openwhisk.Target) error {
		return o.publish(target, func() error {
			<-ctx.Done()
			return nil
		})
	})
}

// withSandbox serves a sandbox while use runs. If serving fails, the context that use gets ends.
func (o *sandboxOptions) withSandbox(ctx context.Context, use func(context.Context, openwhisk.Target) error) (err error) {
	handler, err := o.newSandbox()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, handler.Close()) }()
	listener, err := o.listener(ctx)
	if err != nil {
		return fmt.Errorf("starting the sandbox: %w; choose another address with --listen", err)
	}
	address := *listener.Addr().(*net.TCPAddr)
	if !address.IP.IsLoopback() {
		o.Warnf("the sandbox is open to the network, and whoever has its key can run code as you")
	}
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if debugger := handler.InspectAddress(); debugger != "" {
		o.Out.Linef("A Node.js debugger can attach at %s.", debugger)
	}

	server := &http.Server{Handler: handler, ReadHeaderTimeout: 30 * time.Second}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return fmt.Errorf("serving the sandbox: %w", err)
		}
		return nil
	})
	err = use(ctx, openwhisk.Target{
		Host: "http://" + address.String(), HostSource: "the sandbox",
		Key: entity.Key(handler.Auth()), KeySource: "the sandbox",
	})
	return errors.Join(err, server.Close(), group.Wait())
}

func (o *sandboxOptions) newSandbox() (*sandbox.Server, error) {
	if uuid, secret, _ := strings.Cut(o.auth, ":"); o.auth != "" && (uuid == "" || secret == "") {
		return nil, errors.New("the key from --auth is not of the form UUID:KEY")
	}
	options := sandbox.Options{
		Auth: o.auth, Platform: sandbox.Platform(o.platform), NoThrottle: !o.throttle,
		Inspect: o.inspect, SourcePath: o.sourcePath, EncryptParameters: o.encrypt,
	}
	if o.auth == "" && o.keepURLs {
		options.Auth = options.Platform.KeyPrefix() + projectKey(o.directory)
	}
	server, err := sandbox.New(options)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("starting the sandbox: %w; choose another port with --inspect=PORT", err)
	}
	if err != nil {
		return nil, fmt.Errorf("starting the sandbox: %w", err)
	}
	return server, nil
}

// listener prefers OpenWhisk's usual local port, so that URLs last across restarts.
func (o *sandboxOptions) listener(ctx context.Context) (net.Listener, error) {
	if o.listen != "" {
		return new(net.ListenConfig).Listen(ctx, "tcp", o.listen)
	}
	if o.keepURLs {
		listener, err := config.ListenOnOwnPort(ctx, o.directory)
		if err == nil {
			return listener, nil
		}
		o.Warnf("the URLs will not be the project's usual ones: %v", err)
	} else if listener, err := config.ListenOnLoopback(ctx, config.UsualPort); err == nil {
		return listener, nil
	}
	return config.ListenOnLoopback(ctx, 0)
}

// publish tells the user and other wskctl processes how to reach the sandbox, for as long as wait runs.
func (o *sandboxOptions) publish(target openwhisk.Target, wait func() error) error {
	file, err := config.SaveSandbox(config.Sandbox{Target: target, Directory: o.directory})
	if err != nil && o.auth == "" {
		return fmt.Errorf("saving the sandbox's key: %w; choose the key yourself with --auth", err)
	}
	o.Out.Linef("The sandbox is at %s, namespace guest. Press Ctrl-C to stop it.", target.Host)
	if err != nil {
		o.Warnf("--dev will not find this sandbox: saving the sandbox's key: %v", err)
	} else {
		defer os.Remove(file)
		o.Out.Linef("Point wskctl at it with --dev, or wsk with WSK_CONFIG_FILE=%s", file)
	}
	return wait()
}
