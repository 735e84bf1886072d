package offline

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/flagtype"
	"github.com/wskctl/wskctl/pkg/internal/scaffold"
)

// NewInitCommand returns the command init.
func NewInitCommand(c *console.Console) *cobra.Command {
	var project scaffold.Project
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Start a project",
		Long: `Init writes a web function, its manifest, a wskctl.config.yaml that turns history
on, and a .gitignore in DIR, by default the current directory. It overwrites
nothing.`,
		Example: `  wskctl init && wskctl dev
  wskctl init shop --runtime typescript`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(_ *cobra.Command, args []string) error {
			return startProject(c, project, append(args, ".")[0])
		},
	}
	flagtype.Choice(cmd, &project.Runtime, "runtime", "", "the function's language", scaffold.Runtimes()...)
	cmd.Flags().StringVar(&project.Name, "name", "", "the `PROJECT`'s name (default made from the directory's)")
	return cmd
}

func startProject(c *console.Console, project scaffold.Project, directory string) (err error) {
	if directory == "" {
		return errors.New("DIR is empty; write . for the current directory")
	}
	if project.Name == "" {
		project.Name, err = defaultName(directory)
		if err != nil {
			return err
		}
	}
	if err := scaffold.CheckName(project.Name); err != nil {
		return fmt.Errorf("--name: %w", err)
	}
	result, err := project.Write(directory)
	if err != nil {
		return err
	}
	c.Out.Linef("Started the project %s:", project.Name)
	for _, file := range result.Files {
		c.Out.Linef("  %s", file)
	}
	c.Errs.Diagnostics(result.Notes)
	c.Out.Linef("")
	if project.RunsInSandbox() {
		c.Out.Linef("Try it with: wskctl dev%s", pathArgument(directory))
	} else {
		c.Out.Linef("The sandbox cannot run %s, so try it on a server: wskctl deploy --watch%s", project.Runtime, pathArgument(directory))
	}
	return nil
}

func defaultName(directory string) (string, error) {
	absolute, err := filepath.Abs(directory)
	if err != nil {
		return "", fmt.Errorf("finding the current directory: %w", err)
	}
	name := scaffold.Slug(filepath.Base(absolute))
	if name == "" {
		return "", fmt.Errorf("the directory's name %q has no ASCII letter or digit to name the project with; pass --name",
			filepath.Base(absolute))
	}
	return name, nil
}

// pathArgument returns the argument that points a suggested command at the directory.
func pathArgument(directory string) string {
	switch {
	case filepath.Clean(directory) == ".":
		return ""
	case strings.ContainsAny(directory, " &()'"):
		return ` "` + directory + `"`
	default:
		return " " + directory
	}
}
