package plugin

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
)

func newHistoryCommand(env *environment) *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "history PROJECT",
		Short: "List a Project's releases",
		Long:  "History lists the releases that a Project keeps, the newest first, from its status.",
		Example: `  kubectl wsk history shop
  kubectl wsk history shop -o json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one project")
			}
			if output != "text" && output != "json" {
				return fmt.Errorf("unknown output format %q; write text or json", output)
			}
			r, project, err := env.getProject(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if output == "json" {
				return env.out.JSON(historyOutput{append([]v1alpha1.Release{}, project.Status.History...)})
			}
			env.printHistory(r, project)
			return nil
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "text", "the `format`: text or json")
	return cmd
}

type historyOutput struct {
	Releases []v1alpha1.Release `json:"releases"`
}

// getProject connects, and reads the Project that an argument names, as NAME or as KIND/NAME.
func (e *environment) getProject(ctx context.Context, arg string) (ref, *v1alpha1.Project, error) {
	r, err := e.connectTo(kindProject, arg)
	if err != nil {
		return r, nil, err
	}
	if r.kind != kindProject {
		return r, nil, fmt.Errorf("%s has no releases; name a project", r)
	}
	var project v1alpha1.Project
	if err := e.cluster.Get(ctx, client.ObjectKey{Namespace: r.namespace, Name: r.name}, &project); err != nil {
		return r, nil, fmt.Errorf("reading %s: %w", r, err)
	}
	return r, &project, nil
}

func (e *environment) printHistory(r ref, project *v1alpha1.Project) {
	if len(project.Status.History) == 0 {
		e.errs.Linef("%s", explainNoReleases(r, project))
		return
	}
	rows := [][]string{{"RELEASE", "TIME", "RESULT", "REVISION", "CHANGES", "MESSAGE"}}
	for _, release := range project.Status.History {
		changes := ""
		if counts := release.Counts; counts != nil {
			changes = fmt.Sprintf("+%d ~%d -%d", counts.Create, counts.Update, counts.Delete)
		}
		rows = append(rows, []string{
			strconv.Itoa(int(release.Number)), release.Time.UTC().Format(time.RFC3339), release.Result,
			shorten(release.Revision), changes, release.Message,
		})
	}
	printColumns(e.out, rows)
}

func explainNoReleases(r ref, project *v1alpha1.Project) string {
	if project.Spec.History == 0 && !project.Spec.RollbackOnFailure {
		return r.String() + " keeps no releases; set spec.history"
	}
	return r.String() + " has no releases yet; its next change makes one"
}

// shorten cuts the commit or the digest at the end of a revision.
func shorten(revision string) string {
	const digits = 12
	colon := strings.LastIndex(revision, ":")
	if colon < 0 {
		return revision
	}
	return revision[:min(len(revision), colon+1+digits)]
}
