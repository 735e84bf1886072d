package activation

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/target"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/inventory"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

const day = 24 * time.Hour

var errNoSuchName = errors.New("there is no function or trigger")

// selection has the argument and the flags by which logs and stats choose a server and its activations.
type selection struct {
	target  target.Flags
	name    entity.Name
	project string
	since   since
}

func (s *selection) register(cmd *cobra.Command) {
	cmd.Flags().Var(&s.since, "since", "go back to this `TIME`: a duration such as 15m or 7d, a date, or a time such as 2026-05-01T09:00:00Z")
	cmd.Flags().StringVar(&s.project, "name", "", "only what this `PROJECT` owns")
}

// session is a connection to a server, and the selection as that server has it.
type session struct {
	client    *openwhisk.Client
	namespace string
	filter    openwhisk.Filter
}

// open reads the argument, connects, and resolves the selection. The caller closes the client.
func (s *selection) open(ctx context.Context, c *console.Console, args []string) (opened session, err error) {
	if len(args) > 0 {
		s.name, err = entity.ParseName(entity.Function, args[0])
		if err != nil {
			return session{}, err
		}
	}
	opened.client, opened.namespace, err = s.target.Open(ctx, c)
	if err != nil {
		return session{}, err
	}
	opened.filter, err = s.filter(ctx, opened.client, opened.namespace)
	if err != nil {
		opened.client.Close()
	}
	return opened, err
}

// filter resolves the selection on a server.
func (s *selection) filter(ctx context.Context, client *openwhisk.Client, namespace string) (openwhisk.Filter, error) {
	s.name = s.name.In(namespace)
	if s.name.IsForeign() {
		return openwhisk.Filter{}, fmt.Errorf(
			"the server finds activations only by names in the namespace %s; leave NAME out to see them all", namespace)
	}
	filter := openwhisk.Filter{Since: s.since.from(client.Now())}
	if s.project == "" {
		return filter, nil
	}
	owned, err := ownedBy(ctx, client, s.project)
	if err != nil {
		return openwhisk.Filter{}, err
	}
	if len(owned) == 0 {
		return openwhisk.Filter{}, fmt.Errorf("the project %q has no function or trigger in the namespace %s; "+
			"wskctl list shows the projects, and a function is named without --name", s.project, namespace)
	}
	filter.Names = func(name entity.Name) bool { return owned[name] || owned[name.Parent()] }
	return filter, nil
}

// ownedBy returns the names of a project's functions, triggers and bindings.
func ownedBy(ctx context.Context, client *openwhisk.Client, project string) (map[entity.Name]bool, error) {
	state, err := engine.New(client).List(ctx, nil, nil)
	if err != nil {
		return nil, err
	}
	owners := inventory.New(state.Entities)
	owned := map[entity.Name]bool{}
	for _, live := range owners.Entities() {
		runs := live.Kind == entity.Function || live.Kind == entity.Trigger || live.IsBinding()
		if runs && owners.OwnerOf(live).Project == project {
			owned[live.Name] = true
		}
	}
	return owned, nil
}

// checkExists tells a mistyped name from one that has not run.
func (s *selection) checkExists(ctx context.Context, client *openwhisk.Client) error {
	_, err := client.Get(ctx, entity.Function, s.name)
	if openwhisk.IsInaccessible(err) && s.name.Package == "" {
		_, err = client.Get(ctx, entity.Trigger, s.name)
	}
	if openwhisk.IsInaccessible(err) {
		return fmt.Errorf("%w %s%s; write a function in a package as package/name",
			errNoSuchName, s.name, target.SuggestName(ctx, client, s.name, entity.Function, entity.Trigger))
	}
	return err
}

// since is the value of --since. It keeps a duration as one, so that the server's clock can be used.
type since struct {
	text string
	ago  time.Duration
	at   time.Time
}

func (s *since) String() string { return s.text }
func (s *since) Type() string   { return "time" }

func (s *since) Set(text string) error {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			*s = since{text: text, at: at}
			return nil
		}
	}
	ago, err := parseDuration(text)
	if err != nil || ago <= 0 {
		return errors.New("write a duration such as 15m or 7d, a date such as 2026-05-01, or a time such as 2026-05-01T09:00:00Z")
	}
	*s = since{text: text, ago: ago}
	return nil
}

// from returns the time, which is zero if none was given.
func (s *since) from(now time.Time) time.Time {
	if s.ago > 0 {
		return now.Add(-s.ago)
	}
	return s.at
}

// parseDuration is time.ParseDuration, and also takes a whole number of days.
func parseDuration(text string) (time.Duration, error) {
	number, inDays := strings.CutSuffix(text, "d")
	if !inDays {
		return time.ParseDuration(text)
	}
	days, err := strconv.ParseUint(number, 10, 16)
	return time.Duration(days) * day, err
}
