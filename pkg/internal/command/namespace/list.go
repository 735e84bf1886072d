// Package namespace has the commands list, export and whoami, which read what is deployed and need no manifests.
package namespace

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/flagtype"
	"github.com/wskctl/wskctl/pkg/internal/command/target"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/view"
)

type listOptions struct {
	*console.Console
	target  target.Flags
	project string
	format  string
}

// NewListCommand returns the command list.
func NewListCommand(c *console.Console) *cobra.Command {
	o := listOptions{Console: c}
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Show what is deployed, by project",
		Long: `List shows each project's entities with their manager, version, last write and
URL, and then what nobody manages. It needs no manifests, so it reports only the
drift that the server's lists reveal: plan finds the rest.`,
		Example: `  wskctl list
  wskctl list --name shop -o json | jq '.projects[].entities[].url'`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              o.run,
	}
	cmd.Flags().StringVar(&o.project, "name", "", "only this `PROJECT`")
	flagtype.Output(cmd, &o.format, console.Text, console.JSON)
	o.target.Register(cmd.Flags())
	return cmd
}

func (o *listOptions) run(cmd *cobra.Command, _ []string) error {
	ctx := cmd.Context()
	client, namespace, err := o.target.Open(ctx, o.Console)
	if err != nil {
		return err
	}
	defer client.Close()
	state, err := engine.New(client).List(ctx, map[entity.Kind]int{entity.API: 0}, nil)
	if err != nil {
		return err
	}
	if state.GatewayFailure != nil {
		o.Warnf("APIs are left out: %v", state.GatewayFailure)
	}
	if err := fetchRuleStatus(ctx, client, state.Entities); err != nil {
		return err
	}
	webURL := func(name entity.Name) string { return client.WebURL(namespace, name) }
	inventory := view.NewInventory(client.Host(), namespace, state.Entities, webURL)
	if o.project != "" {
		inventory.Keep(o.project)
	}
	if o.format == console.JSON {
		return o.Out.JSON(inventory)
	}
	o.Out.Inventory(inventory)
	if o.project != "" && len(inventory.Projects) == 0 {
		o.Notef("the project %q owns nothing in this namespace", o.project)
	} else if len(state.Entities) == 0 {
		o.Notef("the namespace is empty")
	}
	return nil
}

// fetchRuleStatus reads the triggers that rules name, since lists do not show their links.
func fetchRuleStatus(ctx context.Context, client *openwhisk.Client, entities map[entity.Name]*entity.Live) error {
	var names []entity.Name
	for _, live := range entities {
		if live.Kind == entity.Rule {
			names = append(names, live.Trigger)
		}
	}
	slices.SortFunc(names, entity.Name.Compare)
	names = slices.Compact(names)

	triggers := make([]*entity.Live, len(names))
	group, ctx := errgroup.WithContext(ctx)
	for i, name := range names {
		group.Go(func() (err error) {
			triggers[i], err = client.Get(ctx, entity.Trigger, name)
			if openwhisk.IsInaccessible(err) {
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	for _, trigger := range triggers {
		if trigger != nil {
			trigger.ClockSkew = time.Until(client.Now())
			entities[trigger.Name] = trigger
		}
	}
	return err
}
