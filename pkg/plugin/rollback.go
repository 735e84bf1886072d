package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
)

func newRollbackCommand(env *environment) *cobra.Command {
	var waiting waitFlags
	cmd := &cobra.Command{
		Use:   "rollback PROJECT [RELEASE]",
		Short: "Have a Project go back to an earlier release",
		Long: `Rollback sets the annotation ` + v1alpha1.RollbackAnnotation + `. The operator then restores
that release, and keeps it until the source has a new revision. The default is
the last good release before the present one.`,
		Example: `  kubectl wsk rollback shop --wait
  kubectl wsk rollback shop 7`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || len(args) > 2 {
				return errors.New("name one project, and perhaps one of its releases")
			}
			if err := waiting.check(cmd); err != nil {
				return err
			}
			return env.rollBack(cmd.Context(), args[0], args[1:], waiting)
		},
	}
	waiting.add(cmd, "wait until the release runs; fail if it cannot be restored")
	return cmd
}

func (e *environment) rollBack(ctx context.Context, name string, number []string, waiting waitFlags) error {
	r, project, err := e.getProject(ctx, name)
	if err != nil {
		return err
	}
	release, err := chooseRelease(r, project, number)
	if err != nil {
		return err
	}
	request := strconv.Itoa(int(release.Number))
	object := r.metadata()
	patch := client.MergeFrom(object.DeepCopy())
	object.Annotations = map[string]string{v1alpha1.RollbackAnnotation: request}
	if err := e.cluster.Patch(ctx, object, patch); err != nil {
		return fmt.Errorf("annotating %s: %w", r, err)
	}
	e.out.Linef("%s rollback to release %d requested (%s)", r, release.Number, shorten(release.Revision))
	if !waiting.enabled {
		return nil
	}
	if err := e.waitForRollback(ctx, r, request, waiting.timeout); err != nil {
		return err
	}
	e.out.Linef("%s runs release %d until its source has a new revision", r, release.Number)
	return nil
}

// chooseRelease returns the release with the given number, if there is one, and otherwise the default.
func chooseRelease(r ref, project *v1alpha1.Project, number []string) (v1alpha1.Release, error) {
	history := project.Status.History
	switch {
	case project.Spec.Suspend || project.Spec.PlanOnly:
		return v1alpha1.Release{}, fmt.Errorf("%s writes nothing while suspend or planOnly is set; unset that first", r)
	case len(history) == 0:
		return v1alpha1.Release{}, errors.New(explainNoReleases(r, project))
	case len(number) == 0 && project.Status.PreviousRelease == 0:
		return v1alpha1.Release{}, fmt.Errorf("%s has no good release before the present one; see kubectl wsk history", r)
	case len(number) == 0:
		number = []string{strconv.Itoa(int(project.Status.PreviousRelease))}
	}
	i := slices.IndexFunc(history, func(release v1alpha1.Release) bool { return strconv.Itoa(int(release.Number)) == number[0] })
	if i < 0 {
		return v1alpha1.Release{}, fmt.Errorf("%s has no release %q; see kubectl wsk history", r, number[0])
	}
	return history[i], nil
}

func (e *environment) waitForRollback(ctx context.Context, r ref, request string, timeout time.Duration) error {
	var message string
	err := wait.PollUntilContextTimeout(ctx, pollInterval, timeout, true, func(ctx context.Context) (bool, error) {
		var project v1alpha1.Project
		if err := e.cluster.Get(ctx, client.ObjectKey{Namespace: r.namespace, Name: r.name}, &project); err != nil {
			return false, fmt.Errorf("reading %s: %w", r, err)
		}
		var s state
		s, message = stateOf(&project)
		switch rollback := project.Status.Rollback; {
		case project.Annotations[v1alpha1.RollbackAnnotation] != request:
			return false, errors.New("a new revision or another request has taken the rollback's place")
		case rollback != nil && rollback.Request == request && rollback.Release != 0:
			return true, nil
		case s == stateStalled:
			return false, fmt.Errorf("%s is stalled: %s", r, message)
		default:
			return false, nil
		}
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("not rolled back after %s: %s", timeout, message)
	}
	return err
}
