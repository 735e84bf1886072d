package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func newExportCommand(_ *console) *cobra.Command {
	return &cobra.Command{
		Use:     "export DIR",
		Short:   "Write what is deployed as manifests and source files",
		Example: `  wskctl export backup`,
		RunE:    func(*cobra.Command, []string) error { return errors.New("export is not available yet") },
	}
}
