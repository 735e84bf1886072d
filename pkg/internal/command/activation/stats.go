package activation

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/flagtype"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/view"
)

// maxLimit bounds the memory that stats needs.
const maxLimit = 1_000_000

type statsOptions struct {
	*console.Console
	selection
	limit  int
	format string
}

// NewStatsCommand returns the command stats.
func NewStatsCommand(c *console.Console) *cobra.Command {
	o := statsOptions{Console: c}
	o.since = since{text: "24h", ago: day}
	cmd := &cobra.Command{
		Use:   "stats [NAME]",
		Short: "Show each function's calls, failures, durations and cold starts",
		Long: `Stats sums up the activations that the server has kept: for each function, its
calls, its failures, the median and the 95th percentile of its duration, and its
cold starts. It says how many activations it read, and if that was not all.`,
		Example: `  wskctl stats
  wskctl stats shop/checkout --since 7d
  wskctl stats --name shop -o json | jq '.functions[] | select(.failures > 0)'`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: o.target.CompleteName(entity.Function),
		RunE:              o.run,
	}
	o.register(cmd)
	cmd.Flags().IntVar(&o.limit, "limit", openwhisk.MaxSearched, "read at most the latest `N` activations")
	flagtype.Output(cmd, &o.format, console.Text, console.JSON)
	o.target.Register(cmd.Flags())
	return cmd
}

func (o *statsOptions) run(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	if o.limit < 1 || o.limit > maxLimit {
		return fmt.Errorf("--limit is %d; choose a number from 1 to %d", o.limit, maxLimit)
	}
	server, err := o.open(ctx, o.Console, args)
	if err != nil {
		return err
	}
	client := server.client
	defer client.Close()
	done := o.Waits.Begin("the list of activations")
	history, err := client.History(ctx, o.name, server.filter.Since, o.limit)
	done()
	if err == nil && len(history.Activations) == 0 && !o.name.IsZero() {
		err = o.checkExists(ctx, client)
	}
	if err != nil {
		return err
	}
	stats := view.NewStats(client.Host(), server.namespace, server.filter.Since, history, server.filter.WantsName)
	if !stats.Complete {
		defer o.Notef("to read all the activations, raise --limit, shorten --since or name a function")
	}
	if o.format == console.JSON {
		return o.Out.JSON(stats)
	}
	o.Out.Stats(stats)
	return nil
}
