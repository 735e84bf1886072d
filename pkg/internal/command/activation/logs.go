package activation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/flagtype"
	"github.com/wskctl/wskctl/pkg/internal/command/logstream"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/redact"
	"github.com/wskctl/wskctl/pkg/internal/view"
)

type logsOptions struct {
	*console.Console
	selection
	follow bool
	failed bool
	last   int
	format string
}

// NewLogsCommand returns the command logs.
func NewLogsCommand(c *console.Console) *cobra.Command {
	o := logsOptions{Console: c}
	cmd := &cobra.Command{
		Use:   "logs [NAME | ID]",
		Short: "Show what functions printed, and how they ended",
		Long: `Logs shows the latest activations, oldest first: those of one function or
trigger, or all in the namespace. Given an activation's ID, it shows that one
and its steps. An activation appears once it has ended.`,
		Example: `  wskctl logs
  wskctl logs shop/checkout --last 1
  wskctl logs --name shop --failed --since 2h
  wskctl logs --follow --dev`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: o.target.CompleteName(entity.Function, entity.Trigger),
		RunE:              o.run,
	}
	cmd.Flags().BoolVarP(&o.follow, "follow", "f", false, "go on showing new activations until interrupted")
	cmd.Flags().IntVar(&o.last, "last", 10, "start with the latest `N` activations; --since raises the default to 200")
	cmd.Flags().BoolVar(&o.failed, "failed", false, "only those that failed, or answered with a status of 500 or more")
	o.register(cmd)
	flagtype.Output(cmd, &o.format, console.Text, console.JSON)
	o.target.Register(cmd.Flags())
	return cmd
}

func (o *logsOptions) run(cmd *cobra.Command, args []string) error {
	ctx, cancel := o.Streams.UntilOutputLost(cmd.Context())
	defer cancel()
	if o.last < 0 || o.last > openwhisk.MaxRecent || o.last == 0 && !o.follow {
		return fmt.Errorf("--last is %d; choose a number from 1 to %d, or 0 with --follow", o.last, openwhisk.MaxRecent)
	}
	wholePeriod := cmd.Flags().Changed("since") && !cmd.Flags().Changed("last")
	if wholePeriod {
		o.last = openwhisk.MaxRecent
	}
	server, err := o.open(ctx, o.Console, args)
	if err != nil {
		return err
	}
	client := server.client
	defer client.Close()
	o.Errs.Linef("Activations on %s, namespace %s", client.Host(), server.namespace)

	logs := logstream.New(o.Console, client, o.name, o.show(client.Host(), server.namespace))
	logs.Tail.Filter = server.filter
	logs.Tail.Filter.Failed = o.failed
	found, err := o.findByID(ctx, client)
	if err == nil && len(found) == 0 {
		found, err = o.findRecent(ctx, logs.Tail, wholePeriod)
	}
	if err == nil && len(found) == 0 && o.last > 0 {
		err = o.explainEmpty(ctx, client)
	}
	if err == nil {
		err = logs.Print(ctx, found)
	}
	if err == nil && o.follow {
		logs.Follow(ctx, o.target.PollInterval())
	}
	return cmp.Or(err, console.TimedOut(ctx))
}

func (o *logsOptions) isFiltered() bool { return o.failed || o.project != "" || o.since.text != "" }

func (o *logsOptions) show(host, namespace string) logstream.ShowFunc {
	if o.format == console.Text {
		return logstream.AsText(o.Out, time.DateTime)
	}
	printJSON := o.Out.JSON
	if o.follow {
		printJSON = o.Out.JSONLine
	}
	return func(activations []openwhisk.Activation, secrets redact.Redactor) error {
		return printJSON(view.NewLogs(host, namespace, activations, secrets))
	}
}

// findByID returns the activation that the argument names, with its steps. If there is none, the
// argument may still be the name of a function.
func (o *logsOptions) findByID(ctx context.Context, client *openwhisk.Client) ([]openwhisk.Activation, error) {
	if !openwhisk.IsActivationID(o.name.String()) {
		return nil, nil
	}
	found, err := client.ActivationWithSteps(ctx, o.name.String())
	if len(found) > 0 && (o.follow || o.isFiltered()) {
		return nil, errors.New("an ID names one activation; leave out --follow, --failed, --since and --name")
	}
	return found, err
}

// findRecent returns the latest activations that the flags select. It says if there may be others
// that the user would expect, which with wholePeriod are all since --since.
func (o *logsOptions) findRecent(ctx context.Context, tail *openwhisk.Tail, wholePeriod bool) ([]openwhisk.Activation, error) {
	if !o.isFiltered() || o.last == 0 {
		return tail.Recent(ctx, o.last)
	}
	defer o.Waits.Begin("the list of activations")()
	found, err := tail.Search(ctx, o.last)
	switch {
	case err != nil:
		return nil, err
	case found.Omitted > 0 && wholePeriod:
		o.Notef("more than %d activations match, and only the latest are shown; shorten --since, or name a function", o.last)
	case found.Omitted == 0 && found.CutShort:
		o.Notef("only the latest %d activations were searched; name a function to search further back", openwhisk.MaxSearched)
	}
	return found.Activations, nil
}

// explainEmpty says why there are no activations: either the argument is mistyped, or nothing has run.
func (o *logsOptions) explainEmpty(ctx context.Context, client *openwhisk.Client) error {
	if !o.name.IsZero() {
		err := o.checkExists(ctx, client)
		if errors.Is(err, errNoSuchName) && openwhisk.IsActivationID(o.name.String()) {
			return fmt.Errorf("there is no activation %s; it may not have ended yet, or the server has not kept it", o.name)
		}
		if err != nil {
			return err
		}
	}
	switch {
	case o.isFiltered():
		o.Notef("no activations match")
	case o.name.IsZero():
		o.Notef("there are no activations yet")
	default:
		o.Notef("%s has no activations yet", o.name)
	}
	return nil
}
