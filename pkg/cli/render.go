package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func newRenderCommand(*console) *cobra.Command {
	return &cobra.Command{
		Use:     "render [PATH...]",
		Short:   "Print the project as resources for a cluster",
		Example: "  wskctl render | kubectl apply -f -",
		RunE:    func(*cobra.Command, []string) error { return errors.New("render is not available yet") },
	}
}
