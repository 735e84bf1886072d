package namespace

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/flagtype"
	"github.com/wskctl/wskctl/pkg/internal/command/input"
	"github.com/wskctl/wskctl/pkg/internal/command/target"
	"github.com/wskctl/wskctl/pkg/internal/environment"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/view"
)

type whoAmIOptions struct {
	*console.Console
	input  input.Flags
	target target.Flags
	format string
}

// NewWhoAmICommand returns the command whoami.
func NewWhoAmICommand(c *console.Console) *cobra.Command {
	o := whoAmIOptions{Console: c}
	cmd := &cobra.Command{
		Use:        "whoami [PATH]",
		SuggestFor: []string{"config", "context", "env", "login"},
		Short:      "Show the server, the namespace, and where each setting came from",
		Long: `Whoami finds the server and the credentials as deploy would for the project at
PATH, and asks the server whose they are. It prints no secret, and exits with 1
if the server refuses them or if they are not the environment's.`,
		Example: `  wskctl whoami
  wskctl whoami -e prod
  wskctl whoami -o json | jq -r .namespace`,
		Args: cobra.MaximumNArgs(1),
		RunE: o.run,
	}
	o.input.RegisterEnvFile(cmd)
	flagtype.Output(cmd, &o.format, console.Text, console.JSON)
	o.target.Register(cmd.Flags())
	return cmd
}

func (o *whoAmIOptions) run(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	if err := o.input.Configure(o.Console, args, environment.RunCommands); err != nil {
		return err
	}
	o.target.Environment = o.input.Environment
	o.target.Paths = args
	client, err := o.target.Connect(ctx, o.Console, nil)
	if err != nil {
		return err
	}
	defer client.Close()
	namespace, err := client.Namespace(ctx)
	err = cmp.Or(err, o.target.CheckNamespace(namespace))
	document := o.describe(cmd, client, namespace)
	if o.format == console.Text {
		// The settings are what explains a failure.
		o.Out.WhoAmI(document)
	}
	if err != nil {
		return err
	}
	o.target.NoteSignIn(o.Console)
	if e := o.input.Environment.Bypassed(client.Host(), namespace); e != nil {
		o.Notef("this namespace belongs to the environment %s, so a write to it needs -e %[1]s", e.Name)
	}
	if o.format == console.JSON {
		return o.Out.JSON(document)
	}
	return nil
}

func (o *whoAmIOptions) describe(cmd *cobra.Command, client *openwhisk.Client, namespace string) *view.WhoAmI {
	selected := o.input.Environment
	server := client.Target()
	document := view.NewWhoAmI(selected.Name, client.Host(), namespace)
	_, chosenBy := o.input.EnvFlag().Value()
	document.Add("environment", selected.Name, chosenBy)
	document.Add("apihost", client.Host(), server.HostSource)
	document.Add("auth", "", server.KeySource)
	document.Add("token", "", server.TokenSource)
	if service := server.DeployService; service != nil {
		document.Add("deploy-service", service.Host, service.HostSource)
		document.Add("token", "", service.TokenSource)
	}
	workspace, namedBy := o.target.Workspace.Name(namespace)
	document.Add("workspace", workspace, namedBy)
	document.Add("cert", "(a client certificate)", server.ClientCertSource)

	// These flags take the place of some of the file's keys.
	replaced := map[string]bool{"apihost": true}
	for _, override := range []struct {
		flag string
		keys []string
	}{
		{"namespace", nil},
		{"insecure", nil},
		{"cacert", []string{"cacert"}},
		{"config", []string{"properties"}},
		{"env-file", []string{"envFile", "envCommand"}},
	} {
		if flag := cmd.Flag(override.flag); flag.Changed {
			document.Add(flag.Name, flag.Value.String(), "--"+flag.Name)
			for _, key := range override.keys {
				replaced[key] = true
			}
		}
	}
	for _, key := range selected.Keys() {
		value := selected.Written[key]
		if key == "envCommand" || key == "verify" {
			// Someone may have put a vault's token on the command line.
			value = "(a command)"
		}
		if !replaced[key] {
			document.Add(key, value, selected.Origin.At(key).String())
		}
	}
	return document
}
