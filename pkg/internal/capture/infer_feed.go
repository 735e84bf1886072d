package capture

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/feed"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

// FeedGuess is what could be worked out of a trigger's registration.
type FeedGuess struct {
	Feed *entity.Feed
	// Status is the feed's answer to READ.
	Status  entity.FeedStatus
	IsAlarm bool
	// Confirmed says that the mark agrees with the plain parameters, and Signed that it agrees with the secret ones too.
	Confirmed, Signed bool
}

// GuessFeed asks a trigger's feed for its registration, since the server keeps none of its parameters.
// bound has the parameters of the binding that the feed is named through, if they are to be told from the feed's own.
func (s *Snapshot) GuessFeed(ctx context.Context, live *entity.Live, bound entity.Values) (FeedGuess, error) {
	declared := &entity.Feed{Name: live.Feed.Name}
	status, err := s.client.ReadFeed(ctx, live.Name, declared)
	if err != nil {
		return FeedGuess{}, err
	}
	defaults, err := s.feedDefaults(ctx, declared.Name)
	if err != nil {
		return FeedGuess{}, err
	}
	guess := FeedGuess{Feed: declared, Status: status, IsAlarm: feed.IsAlarm(s.Resolve(declared.Name))}

	var edits []edit
	var alternatives []feed.Alternative
	if guess.IsAlarm {
		declared.Parameters, alternatives = feed.AlarmParameters(status.Config, s.Now)
	} else {
		declared.Parameters, edits = s.feedParameters(live.Name, status.Config)
		alternatives = feed.KafkaAlternatives(status.Config)
	}
	for _, alternative := range alternatives {
		edits = append(edits, setFeedParameter(alternative.Name, alternative.Value))
	}
	// The values that the feed's action has anyway are left out, unless the mark shows that they were declared.
	for _, name := range declared.Parameters.Keys() {
		if value := declared.Parameters[name].JSON; value == defaults[name].JSON {
			delete(declared.Parameters, name)
			edits = append(edits, setFeedParameter(name, value))
		}
	}
	if len(bound) > 0 {
		declared.Bound = bound
		// The binding may have been another project's.
		edits = slices.Insert(edits, 0, func(e *entity.Entity) { e.Feed.Bound = nil })
	}
	s.confirmFeed(live, &guess, edits)
	return guess, nil
}

// feedDefaults returns the parameters of a feed's action, which the feed reports along with the trigger's.
func (s *Snapshot) feedDefaults(ctx context.Context, name entity.Name) (entity.Values, error) {
	action := s.fetched[name]
	err := s.refused[name]
	if action == nil && err == nil {
		action, err = s.client.Get(ctx, entity.Function, name)
	}
	switch {
	case openwhisk.IsInaccessible(err):
		return nil, nil
	case err != nil:
		return nil, err
	default:
		return action.Parameters, nil
	}
}

// feedParameters treats the settings that a feed reports as its parameters, except for those that
// every call of a feed carries.
func (s *Snapshot) feedParameters(trigger entity.Name, config map[string]entity.JSON) (entity.Values, []edit) {
	uuid, _, _ := strings.Cut(string(s.client.Key()), ":")
	values := entity.Values{}
	var edits []edit
	for _, name := range slices.Sorted(maps.Keys(config)) {
		value := entity.Value{JSON: config[name]}
		text, _ := value.JSON.Text()
		switch {
		case feed.IsInjected(name), text == string(s.client.Key()), text == uuid:
		case name == "name" && text == trigger.Base, name == "namespace" && text == s.Namespace:
			edits = append(edits, setFeedParameter(name, value.JSON))
		default:
			values[name] = value
			edits = append(edits, func(e *entity.Entity) { delete(e.Feed.Parameters, name) })
		}
	}
	return values, edits
}

func setFeedParameter(name string, value entity.JSON) edit {
	return func(e *entity.Entity) { e.Feed.Parameters[name] = entity.Value{JSON: value} }
}

// registrationOf returns what a trigger's mark records of its present feed, or nil.
func registrationOf(live *entity.Live) *entity.FeedMark {
	if live.Mark == nil || live.Feed == nil {
		return nil
	}
	index := slices.IndexFunc(live.Mark.Feeds, func(feed entity.FeedMark) bool { return feed.Name == live.Feed.Name })
	if index < 0 {
		return nil
	}
	return &live.Mark.Feeds[index]
}

// confirmFeed flags the feed's secrets, and looks for the parameters that the mark describes.
func (s *Snapshot) confirmFeed(live *entity.Live, guess *FeedGuess, edits []edit) {
	mark := live.Mark
	if mark == nil {
		return
	}
	var found *entity.Entity
	if registered := registrationOf(live); registered != nil {
		// The trigger's own values do not count here, and may be large.
		trigger := &entity.Entity{Name: live.Name, Feed: guess.Feed}
		markOf := func(candidate *entity.Entity) entity.FeedMark {
			flagFeedSecrets(candidate.Feed, mark)
			return entity.NewMark(candidate, mark.Owner, s.client.Key()).Feeds[0]
		}
		// The HMAC also confirms the secrets, if the feed shows them and the key is the same.
		found = findCandidate(trigger, edits, func(e *entity.Entity) bool { return markOf(e).HMAC == registered.HMAC })
		guess.Signed = found != nil
		if found == nil {
			found = findCandidate(trigger, edits, func(e *entity.Entity) bool { return markOf(e).Digest == registered.Digest })
		}
	}
	if found == nil {
		flagFeedSecrets(guess.Feed, mark)
		return
	}
	guess.Feed = found.Feed
	guess.Confirmed = true
}

// flagFeedSecrets flags the parameters that the mark calls secret. It adds those that the feed does
// not show, as empty strings.
func flagFeedSecrets(feed *entity.Feed, mark *entity.Mark) {
	for _, field := range mark.Secrets.Names {
		if name, ok := strings.CutPrefix(field, entity.FieldFeed); ok {
			feed.Parameters[name] = entity.Value{JSON: cmp.Or(feed.Parameters[name].JSON, entity.String("")), Secret: true}
		}
	}
}
