package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wskctl/wskctl/pkg/internal/scaffold"
)

func newInitCommand(console *console) *cobra.Command {
	var project scaffold.Project
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Start a project",
		Long: `Init writes a web function, its manifest and a .gitignore in DIR, by default the
current folder. It overwrites nothing.`,
		Example: `  wskctl init && wskctl dev
  wskctl init shop --runtime python`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
		RunE: func(_ *cobra.Command, args []string) error {
			return startProject(console, project, append(args, ".")[0])
		},
	}
	addChoice(cmd, &project.Runtime, "runtime", "", "the function's language", scaffold.Runtimes()...)
	cmd.Flags().StringVar(&project.Name, "name", "", "the `PROJECT`'s name (default made from the folder's)")
	return cmd
}

func startProject(console *console, project scaffold.Project, folder string) (err error) {
	if folder == "" {
		return errors.New("DIR is empty; write . for the current folder")
	}
	if project.Name == "" {
		if project.Name, err = nameAfter(folder); err != nil {
			return err
		}
	}
	if err := scaffold.CheckName(project.Name); err != nil {
		return fmt.Errorf("--name: %w", err)
	}
	result, err := project.Write(folder)
	if err != nil {
		return err
	}
	console.out.Linef("Started the project %s:", project.Name)
	for _, file := range result.Files {
		console.out.Linef("  %s", file)
	}
	console.errs.Problems(result.Notes)
	console.out.Linef("")
	if project.Runtime == "nodejs" || project.Runtime == "python" {
		console.out.Linef("Try it with: wskctl dev%s", pathArgument(folder))
	} else {
		console.out.Linef("The sandbox cannot run %s, so try it on a server: wskctl deploy --watch%s", project.Runtime, pathArgument(folder))
	}
	return nil
}

func nameAfter(folder string) (string, error) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return "", fmt.Errorf("finding the current folder: %w", err)
	}
	name := scaffold.Slug(filepath.Base(absolute))
	if name == "" {
		return "", fmt.Errorf("the folder's name %q has no ASCII letter or digit to name the project with; pass --name", filepath.Base(absolute))
	}
	return name, nil
}

// pathArgument is what a command needs after it to work on folder.
func pathArgument(folder string) string {
	switch {
	case filepath.Clean(folder) == ".":
		return ""
	case strings.ContainsAny(folder, " &()'"):
		return ` "` + folder + `"`
	default:
		return " " + folder
	}
}
