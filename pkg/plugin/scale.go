package plugin

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func newScaleCommand(env *environment) *cobra.Command {
	var replicas int32
	cmd := &cobra.Command{
		Use:   "scale NAME --replicas N",
		Short: "Cap a function's containers",
		Long: `Scale sets a Function's spec.limits.instances. That is a cap: OpenWhisk starts
containers as it needs them.`,
		Example: "  kubectl wsk scale checkout --replicas 3",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one function")
			}
			if !cmd.Flags().Changed("replicas") || replicas < 0 {
				return errors.New("set --replicas to 0 or more")
			}
			return env.scale(cmd.Context(), args[0], replicas)
		},
	}
	cmd.Flags().Int32Var(&replicas, "replicas", 0, "the most containers that may run, a `number`")
	return cmd
}

func (e *environment) scale(ctx context.Context, name string, replicas int32) error {
	function, err := e.connectTo(kindFunction, name)
	if err != nil {
		return err
	}
	if function.kind != kindFunction {
		return fmt.Errorf("%s cannot be scaled; name a function", function)
	}
	// An update would need a get first, which fails while the cap is unset.
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, replicas))
	if err := e.cluster.SubResource("scale").Patch(ctx, function.metadata(), patch); err != nil {
		return fmt.Errorf("scaling %s: %w", function, err)
	}
	e.out.Linef("%s scaled to %d", function, replicas)
	return nil
}
