package offline

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/wskctl/wskctl/pkg/internal/builds"
	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/flagtype"
	"github.com/wskctl/wskctl/pkg/internal/command/input"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/environment"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/redact"
	"github.com/wskctl/wskctl/pkg/internal/render"
	"github.com/wskctl/wskctl/pkg/internal/source"
	"github.com/wskctl/wskctl/pkg/internal/view"
)

type renderOptions struct {
	*console.Console
	input     input.Flags
	name      string
	artifacts string
	urlBase   string
}

// NewRenderCommand returns the command render.
func NewRenderCommand(c *console.Console) *cobra.Command {
	o := renderOptions{Console: c}
	cmd := &cobra.Command{
		Use:   "render [PATH...]",
		Short: "Print the project as resources for a cluster",
		Long: `Render prints resources for kubectl, Flux or Argo CD to apply, with the code in
them or in ConfigMaps. It needs no server and no secrets: references stay
references, and it names the Secrets that the cluster must have. It runs
every build step first.

Code that is too large for a cluster is written to --artifacts, for you to serve
at --url-base.`,
		Example: `  wskctl render | kubectl apply -f -
  wskctl render overlays/prod > ../fleet/shop.yaml
  wskctl render --artifacts dist --url-base https://files.example.com/shop`,
		RunE: o.run,
	}
	o.input.Register(cmd)
	input.RegisterName(cmd, &o.name)
	cmd.Flags().StringVar(&o.artifacts, "artifacts", "", "write code that is too large for a cluster into this `DIR`")
	cmd.Flags().StringVar(&o.urlBase, "url-base", "", "the `URL` at which that directory will be served")
	return cmd
}

func (o *renderOptions) run(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	base, err := o.parseURLBase()
	if err := cmp.Or(flagtype.RefuseEmpty(cmd, "artifacts", "url-base"), err); err != nil {
		return err
	}
	if err := o.input.Configure(o.Console, args, environment.SkipCommands); err != nil {
		return err
	}
	loader, err := o.input.NewLoader(ctx, o.Console, convert.ForRender)
	if err != nil {
		return err
	}
	// A failed build needs a second load, which must see the same input.
	secretLoader := *loader
	secretLoader.Mode = convert.Full
	secretLoader.Hooks = project.SkipHooks
	loader.Hooks = project.RunBuildHooks
	if loader.Stdin != nil {
		var saved bytes.Buffer
		loader.Stdin = io.TeeReader(loader.Stdin, &saved)
		secretLoader.Stdin = &saved
	}
	loaded, err := loader.Load(ctx)
	if err != nil {
		return err
	}
	defer loaded.Close()

	owner, _ := engine.Identity{Name: cmp.Or(o.name, o.input.Environment.Project)}.Owner(loaded)
	diags := checkRenderable(loaded, owner)
	if selected := o.input.Environment; selected.Prefix != "" {
		diags.Warnf(diag.Ignored, selected.Origin.At("prefix"), "the resources get no prefix, as a cluster deploys the names that they declare")
	}
	if !diags.HasErrors() {
		o.Errs.Builds("Building:", view.NewBuilds(loaded.Entities()))
		diags = append(diags, runBuilds(ctx, loaded, &secretLoader)...)
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	diags = append(diags, checkCodeSizes(ctx, loaded)...)
	if diags.HasErrors() {
		return o.Check(diags)
	}
	rendered := render.Render(ctx, loaded, render.Options{Project: owner.Project, URLBase: base})
	if err := o.Check(append(diags, rendered.Diagnostics...)); err != nil {
		return err
	}
	if o.artifacts != "" {
		if err := render.SaveArtifacts(ctx, o.artifacts, rendered.Artifacts); err != nil {
			return err
		}
	}
	_, err = o.Out.Out.Write(rendered.YAML)
	return err
}

func checkRenderable(loaded *project.Project, owner entity.Owner) diag.List {
	diags := check(loaded)
	for _, d := range loaded.Destinations {
		if stated := cmp.Or(d.Host, d.Key, d.Namespace); stated.Text != "_" {
			diags.Warnf(diag.WrongTarget, stated.Position,
				"the manifest's server, key and namespace are left out, as a cluster deploys to its Connection").
				Advisef("check that one")
		}
	}
	if owner.Project == "" && len(loaded.Entities()) > 0 {
		diags.Errorf(diag.ProjectName, diag.Position{}, "the project has no name to label its resources with").
			Advisef("pass --name, or put the label wskctl.dev/project on any one document")
	}
	return diags
}

// runBuilds reads the project's secrets only if a build fails, to mask them in its output.
func runBuilds(ctx context.Context, loaded *project.Project, secretLoader *input.Loader) diag.List {
	diags := builds.Run(ctx, loaded.Entities(), entity.Catalog{})
	if !diags.HasErrors() {
		return diags
	}
	resolved, err := secretLoader.Load(ctx)
	if err != nil {
		return diag.List{diag.FromError(err)}
	}
	defer resolved.Close()
	return redact.New(resolved.Entities()...).RedactDetails(diags)
}

// parseURLBase returns nil if there are to be no artifacts.
func (o *renderOptions) parseURLBase() (*url.URL, error) {
	if (o.artifacts == "") != (o.urlBase == "") {
		return nil, errors.New("--artifacts and --url-base go together; pass both, or neither")
	}
	if o.urlBase == "" {
		return nil, nil
	}
	base, err := source.ParseURL(o.urlBase)
	if err != nil {
		return nil, fmt.Errorf("--url-base: %w", err)
	}
	if base.User != nil || base.RawQuery != "" || base.Fragment != "" {
		return nil, errors.New("--url-base has credentials, a query or a fragment, which would end up in every resource; " +
			"give the directory's plain URL")
	}
	return base, nil
}
