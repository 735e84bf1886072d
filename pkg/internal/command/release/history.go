// Package release has the commands history and rollback, which need no manifests.
package release

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/deployment"
	"github.com/wskctl/wskctl/pkg/internal/command/flagtype"
	"github.com/wskctl/wskctl/pkg/internal/command/input"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/view"
)

type historyOptions struct {
	runner   deployment.Runner
	identity engine.Identity
	format   string
}

// NewHistoryCommand returns the command history.
func NewHistoryCommand(c *console.Console) *cobra.Command {
	o := historyOptions{runner: deployment.Runner{Console: c, Format: console.Text}}
	cmd := &cobra.Command{
		Use:        "history [N]",
		SuggestFor: []string{"releases", "revisions", "versions"},
		Short:      "Show the project's releases",
		Long: `History lists the releases that the namespace keeps of a project, newest first:
when each was deployed, by whom, from which commit, and how it ended. With N, it
shows what that release changed. A deploy is recorded as a release once you pass
--history, or set history in wskctl.config.yaml.`,
		Example: `  wskctl history
  wskctl history 7 -e prod               # what release 7 changed
  wskctl history --name shop             # no manifests needed
  wskctl history -o json | jq -r '.releases[0].commit'`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              o.run,
	}
	input.RegisterName(cmd, &o.identity.Name)
	o.runner.Input.RegisterEnvFile(cmd)
	flagtype.Output(cmd, &o.format, console.Text, console.JSON)
	o.runner.RegisterTarget(cmd.Flags())
	return cmd
}

func (o *historyOptions) run(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	r := &o.runner
	number, err := parseNumber(args)
	if err != nil {
		return err
	}
	if err := r.Configure(ctx, nil); err != nil {
		return err
	}
	identity, err := r.NamedIdentity(ctx, o.identity)
	if err != nil {
		return err
	}
	client, _, err := r.Target.Open(ctx, r.Console)
	if err != nil {
		return err
	}
	defer client.Close()
	owner, _ := identity.Owner(&project.Project{})
	kept, err := engine.New(client).History(ctx, owner)
	if err != nil {
		return err
	}

	history := view.NewHistory(owner.Project, client.Host(), kept.Namespace)
	history.Default = kept.Default
	for _, details := range kept.Releases {
		if number == 0 || details.Number == number {
			history.Releases = append(history.Releases, o.newKeptRelease(details, number != 0))
		}
	}
	switch {
	case number != 0 && len(history.Releases) == 0:
		return notKept(owner.Project, number, kept.Releases)
	case o.format == console.JSON:
		return r.Out.JSON(history)
	case number != 0:
		r.Out.ReleaseDetails(history)
	default:
		r.Out.History(history)
	}
	if len(history.Releases) == 0 {
		r.Notef("the project %q has no releases in this namespace; deploy it with --history N to record them", owner.Project)
	}
	return nil
}

func (o *historyOptions) newKeptRelease(details engine.ReleaseDetails, withChanges bool) view.KeptRelease {
	kept := view.KeptRelease{Release: view.NewRelease(details.Release), LostCode: details.LostCode}
	if withChanges {
		kept.Changes = details.Changes
	}
	if details.Err != nil {
		kept.Error = o.runner.Errs.Wording.Explain(details.Err)
	}
	return kept
}

func notKept(project string, number int, kept []engine.ReleaseDetails) error {
	remedy := "check the project's name and the key"
	if len(kept) > 0 {
		var numbers []string
		for _, details := range kept {
			numbers = append(numbers, strconv.Itoa(details.Number))
		}
		remedy = "choose one of " + strings.Join(numbers, ", ")
	}
	return diag.Wrap(fmt.Errorf("the project %q keeps no release %d", project, number), diag.History, diag.Alternative{Text: remedy})
}

// parseNumber returns the release that a command's argument names, or zero if it has none.
func parseNumber(args []string) (int, error) {
	if len(args) == 0 {
		return 0, nil
	}
	number, err := strconv.Atoi(args[0])
	if err != nil || number < 1 {
		return 0, diag.Advise(fmt.Errorf("%q is not the number of a release", args[0]), "give one that wskctl history lists")
	}
	return number, nil
}
