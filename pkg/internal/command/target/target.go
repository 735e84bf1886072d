// Package target has the flags that choose a server, and connects to that server.
package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/envflag"
	"github.com/wskctl/wskctl/pkg/internal/config"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/environment"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

const maxParallel = 1024

// Flags say which server to call.
type Flags struct {
	config.Flags
	// Parallel bounds the requests in flight.
	Parallel int
	// OwnSandbox is the sandbox that this run has started, if any. It replaces all the flags.
	OwnSandbox *openwhisk.Target
	// Paths are those of the project, if the command was given any. They tell --dev which sandbox is meant.
	Paths []string
	// Wskdeploy selects wskdeploy's flags, and lets a manifest choose the server.
	Wskdeploy bool
	// Environment has the settings of the command's project. If it is nil, the
	// environment that --env names is looked for in the current directory.
	Environment *environment.Selection
	// Workspace is set once the server has been found.
	Workspace config.Workspace

	env envflag.Flag
	// credentials says where the key or the token came from, once it has been found.
	credentials string
	namespace   string
	dev         bool
}

// Register adds the flags to a set.
func (f *Flags) Register(flags *pflag.FlagSet) {
	f.Parallel = openwhisk.DefaultParallel
	f.env = envflag.Register(flags)
	flags.StringVar(&f.APIHost, "apihost", "", "OpenWhisk's `HOST` (default $WHISK_APIHOST, else the properties file)")
	flags.StringVarP(&f.Auth, "auth", "u", "", "the `KEY`, uuid:key (default $WHISK_AUTH, else the properties file)")
	flags.StringVar(&f.Token, "token", "", "authenticate with this bearer `TOKEN` in place of the key (default $WHISK_TOKEN)")
	flags.StringVar(&f.Config, "config", "", "the properties `FILE` (default $WSK_CONFIG_FILE, else ~/.wskprops)")
	flags.StringVarP(&f.namespace, "namespace", "n", "", "stop unless the key belongs to this `NAMESPACE`")
	flags.BoolVarP(&f.Insecure, "insecure", "i", false, "do not verify the server's certificate")
	var certShorthand, keyShorthand string
	if f.Wskdeploy {
		certShorthand = "c"
		keyShorthand = "k"
	} else {
		flags.BoolVar(&f.dev, "dev", false, "talk to the sandbox that wskctl dev or wskctl sandbox started")
		flags.StringVar(&f.CACert, "cacert", "", "trust the CA in this PEM `FILE`")
	}
	flags.StringVarP(&f.Cert, "cert", certShorthand, "", "client certificate, a PEM `FILE`")
	flags.StringVarP(&f.Key, "key", keyShorthand, "", "the client certificate's key, a PEM `FILE`")
}

// UseOwnSandbox aims the run at a sandbox that it has started, in place of any flags.
func (f *Flags) UseOwnSandbox(sandbox openwhisk.Target) {
	f.OwnSandbox = &sandbox
	f.Parallel = openwhisk.DefaultParallel
}

// Explicit returns the parts of the target that the flags or the environment chose, and that therefore overrule a manifest.
func (f *Flags) Explicit() engine.Explicit {
	selected := f.Environment
	return engine.Explicit{
		Host:      f.APIHost+selected.APIHost != "",
		Key:       f.Auth+f.Token+selected.Name != "",
		Namespace: f.namespace+selected.Namespace != "",
		Sandbox:   f.IsSandbox(),
	}
}

// IsSandbox reports whether the server is a sandbox on this machine.
func (f *Flags) IsSandbox() bool { return f.dev || f.OwnSandbox != nil }

// Connect returns a client, and sends no request. The destinations are the
// servers that the manifests name, if they have been read.
func (f *Flags) Connect(ctx context.Context, c *console.Console, destinations []entity.Destination) (*openwhisk.Client, error) {
	if f.Parallel < 1 || f.Parallel > maxParallel {
		return nil, fmt.Errorf("--parallel is %d; choose a number from 1 to %d", f.Parallel, maxParallel)
	}
	if err := f.selectEnvironment(environment.Options{Commands: environment.RunCommands, OnCommand: c.Waits.Begin}); err != nil {
		return nil, err
	}
	target, err := f.find(ctx, destinations, c.Notef)
	if errors.Is(err, config.ErrNoTarget) {
		err = f.explainNoTarget(err, destinations)
	}
	if err != nil {
		return nil, err
	}
	f.credentials = target.CredentialSource()
	target.MaxCodeSize, err = config.MaxCodeSize()
	if err != nil {
		return nil, err
	}
	return openwhisk.New(target, openwhisk.Options{
		Parallel:   f.Parallel,
		UserAgent:  userAgent(),
		OnThrottle: sync.OnceFunc(func() { c.Notef("waiting for OpenWhisk's limit on invocations") }),
		OnWait:     func(message string) { c.Notef("%s", message) },
	})
}

func userAgent() string { return "wskctl/" + config.Version() }

// Open connects, and checks the credentials by asking for their namespace.
func (f *Flags) Open(ctx context.Context, c *console.Console) (*openwhisk.Client, string, error) {
	client, err := f.Connect(ctx, c, nil)
	if err != nil {
		return nil, "", err
	}
	namespace, err := client.Namespace(ctx)
	if err := cmp.Or(err, f.CheckNamespace(namespace)); err != nil {
		client.Close()
		return nil, "", err
	}
	return client, namespace, nil
}

// selectEnvironment is for a command that has no project. Without --env it reads no
// wskctl.config.yaml, whose defaults are all about projects.
func (f *Flags) selectEnvironment(options environment.Options) (err error) {
	switch name, _ := f.env.Value(); {
	case f.Environment != nil:
	case name == "":
		f.Environment = &environment.Selection{}
	default:
		f.Environment, err = f.env.Select(options)
	}
	return err
}

func (f *Flags) find(ctx context.Context, destinations []entity.Destination, notef func(string, ...any)) (openwhisk.Target, error) {
	env := config.ProcessEnvironment()
	switch {
	case f.OwnSandbox != nil:
		return *f.OwnSandbox, nil
	case f.dev && f.APIHost+f.Auth+f.Token+f.Config != "":
		return openwhisk.Target{}, errors.New("--dev chooses the server and the key itself; leave out --apihost, --auth, --token and --config")
	case f.dev:
		return f.findSandbox(ctx, notef)
	}
	if root, ok := f.appBuilderRoot(ctx); ok {
		target, workspace, err := config.FindAioTarget(ctx, f.Flags, env, f.Environment, root)
		f.Workspace = workspace
		return target, err
	}
	switch {
	case f.Environment.Name != "":
		return config.FindEnvironmentTarget(ctx, f.Flags, env, f.Environment)
	case !f.Wskdeploy:
		return config.FindTarget(f.Flags, env)
	}
	if f.Config != "" {
		// wskdeploy knows none of wskctl's variables, so they must not overrule a script's own file.
		env.Getenv = nil
	}
	var first entity.Destination
	if len(destinations) > 0 {
		first = destinations[0]
	}
	target, err := config.FindManifestTarget(first, f.Flags, env)
	target.TrustRemedy = "have this machine trust its CA, or skip the check with -i"
	target.InsecureRemedy = "skip the check with -i"
	return target, err
}

// findSandbox says which sandbox it takes, unless that is plainly the project's own.
func (f *Flags) findSandbox(ctx context.Context, notef func(string, ...any)) (openwhisk.Target, error) {
	directory, err := config.ProjectDirectory(f.Paths)
	if err != nil {
		return openwhisk.Target{}, err
	}
	sandbox, certain, err := config.FindSandbox(ctx, directory)
	if err != nil {
		return openwhisk.Target{}, err
	}
	if !certain {
		notef("--dev takes the sandbox that started last, %s; to choose another, run wskctl in its directory", sandbox)
	}
	return sandbox.Target, f.Environment.CheckHost(sandbox.Target.Host, "--dev")
}

// explainNoTarget says why a manifest's server is not used in place of a missing one.
func (f *Flags) explainNoTarget(err error, destinations []entity.Destination) error {
	if f.Config == "" && config.PropertiesDisabled() {
		err = fmt.Errorf("WSK_CONFIG_FILE is set and empty, so no properties file is read: %w", err)
	}
	if e := f.Environment; e != nil && e.Name == "" && len(e.File.Environments) > 0 {
		return fmt.Errorf("%w, or select an environment with -e: %s", err, strings.Join(e.File.Names(), ", "))
	}
	for _, d := range destinations {
		if d.Host.Text == "" {
			continue
		}
		err = fmt.Errorf("%w; %s names the server %s, which --apihost must confirm", err, d.Host.Position, openwhisk.DescribeHost(d.Host))
		if !f.Wskdeploy && d.HasUsableKey() {
			return fmt.Errorf("%w, or use the manifest's key with wskctl wskdeploy", err)
		}
		return err
	}
	return fmt.Errorf("%w, or try the project in a local sandbox with wskctl dev", err)
}

// PollInterval returns how often to ask the server for new activations.
func (f *Flags) PollInterval() time.Duration {
	if f.IsSandbox() {
		return 200 * time.Millisecond
	}
	return time.Second
}

// CheckNamespace returns an error if --namespace or the environment names another namespace. As in wsk, "_" means any.
func (f *Flags) CheckNamespace(actual string) error {
	if f.namespace != "" && f.namespace != "_" && f.namespace != actual {
		return fmt.Errorf("the key belongs to the namespace %s, not to %s as --namespace says; use the key of %[2]s", actual, f.namespace)
	}
	if f.OwnSandbox != nil {
		return nil
	}
	if f.namespace+f.Environment.Namespace == "" {
		return f.Workspace.CheckNamespace(actual, f.credentials)
	}
	return f.Environment.CheckNamespace(actual, f.credentials)
}
