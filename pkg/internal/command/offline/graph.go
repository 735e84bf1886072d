package offline

import (
	"github.com/spf13/cobra"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/flagtype"
	"github.com/wskctl/wskctl/pkg/internal/command/input"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/view"
)

// NewGraphCommand returns the command graph.
func NewGraphCommand(c *console.Console) *cobra.Command {
	var files input.Flags
	var format string
	formats := map[string]func(view.Graph, view.Printer){
		console.Text: view.Graph.Text, "dot": view.Graph.DOT, "mermaid": view.Graph.Mermaid,
	}
	cmd := &cobra.Command{
		Use:   "graph [PATH...]",
		Short: "Draw what needs what, offline",
		Long:  `Graph shows the project's entities in an order that they can be deployed in.`,
		Example: `  wskctl graph
  wskctl graph -o dot | dot -Tsvg > graph.svg
  wskctl graph -o mermaid`,
		RunE: func(cmd *cobra.Command, args []string) error {
			loaded, err := files.LoadOffline(cmd.Context(), c, args, convert.Offline)
			if err != nil {
				return err
			}
			defer loaded.Close()
			if err := c.Check(check(loaded).Errors()); err != nil {
				return err
			}
			formats[format](view.NewGraph(loaded.Entities()), c.Out)
			return nil
		},
	}
	files.Register(cmd)
	flagtype.Output(cmd, &format, console.Text, "dot", "mermaid")
	return cmd
}
