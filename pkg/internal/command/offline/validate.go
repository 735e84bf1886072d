// Package offline has the commands that need no server: init, validate, graph and render.
package offline

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/flagtype"
	"github.com/wskctl/wskctl/pkg/internal/command/input"
	"github.com/wskctl/wskctl/pkg/internal/config"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/preflight"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/view"
)

// NewValidateCommand returns the command validate.
func NewValidateCommand(c *console.Console) *cobra.Command {
	var files input.Flags
	var format string
	cmd := &cobra.Command{
		Use:   "validate [PATH...]",
		Short: "Check the manifests, offline",
		Long: `Validate reports every problem that can be found without a server or secrets.
Runtimes, limits and references to what is not declared depend on the server:
plan checks those too.`,
		Example: `  wskctl validate
  wskctl validate functions.yaml triggers.yaml
  wskctl validate -o json | jq .problems`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.WithOutput(cmd.Context(), format, func(out *console.Output) error { return validate(cmd.Context(), out, files, args) })
		},
	}
	files.Register(cmd)
	flagtype.Output(cmd, &format, console.Text, console.JSON)
	return cmd
}

func validate(ctx context.Context, out *console.Output, files input.Flags, args []string) error {
	loaded, err := files.LoadOffline(ctx, out.Console, args, convert.Offline)
	if err != nil {
		return err
	}
	defer loaded.Close()
	diags := slices.Concat(check(loaded), checkCodeSizes(ctx, loaded), preflight.CheckOffline(ctx, loaded.Entities()))
	if err := out.Check(diags); err != nil {
		return err
	}
	out.Text.Valid(loaded.Entities())
	out.Report.Builds = view.NewBuilds(loaded.Entities())
	out.Text.Builds("Builds that deploy would run, unless the server has their result:", out.Report.Builds)
	return nil
}

// check finds what is wrong with a project, apart from the size of its code.
func check(loaded *project.Project) diag.List {
	return append(engine.CheckLoad(loaded), plan.Validate(loaded.Entities())...)
}

func checkCodeSizes(ctx context.Context, loaded *project.Project) diag.List {
	limit, err := config.MaxCodeSize()
	if err != nil {
		return diag.List{diag.FromError(err)}
	}
	return engine.CheckCodeSizes(ctx, entity.Platform{MaxCodeSize: limit}, loaded.Entities())
}
