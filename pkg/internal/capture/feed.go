package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/feed"
)

// registration is a trigger's feed as it would be registered again.
type registration struct {
	feed *entity.Feed
	// problem says why that would not give the registration that there is.
	problem error
}

// captureFeed takes a feed's parameters from the trigger's mark if that has them, and otherwise asks the feed.
func (s *Snapshot) captureFeed(ctx context.Context, live *entity.Live) (registration, error) {
	bound := s.boundParameters(live.Feed.Name)
	registered := registrationOf(live)
	if registered != nil && registered.Call != nil && feed.RecordsAllParameters(live.Feed.Name) {
		return s.recordedFeed(ctx, live, registered.Call, bound)
	}
	if s.client.Key() == "" {
		return unknownFeed(live, errors.New("asking a feed for its parameters needs the namespace's key")), nil
	}
	guess, err := s.GuessFeed(ctx, live, bound)
	if err != nil {
		return registration{}, err
	}
	// The mark's digest covers the values of a binding, so it can confirm nothing while those are ciphertext.
	canConfirm := registered != nil && !hasCiphertext(bound)
	if !guess.Confirmed && guess.Status.Config == nil {
		return unknownFeed(live, fmt.Errorf("its feed %s %s, and no mark holds its parameters", live.Feed.Name, guess.WhyUnknown())), nil
	}

	result := registration{feed: guess.Feed}
	parameters := guess.Feed.Parameters
	// An alarm reports its values as they are. Any other feed may mask a secret, and only the mark's HMAC would tell.
	isKnownToDiffer := canConfirm && guess.Confirmed && registered.Key == s.client.Key().Fingerprint()
	showsSecrets := guess.IsAlarm && !isKnownToDiffer
	hidden := slices.DeleteFunc(parameters.Keys(), func(name string) bool {
		return guess.Signed || !parameters[name].Secret || showsSecrets && !IsBlank(parameters[name].JSON)
	})
	for name, value := range parameters {
		// A feed reports the values of its binding too, and not which of them are secret.
		value.Secret = value.Secret || bound[name].Secret && (bound[name].IsEncrypted() || bound[name].JSON == value.JSON)
		parameters[name] = value
	}
	switch {
	case len(hidden) > 0:
		result.withhold(hidden)
	case canConfirm && !guess.Confirmed:
		result.problem = fmt.Errorf("its feed %s is not as wskctl registered it, or has a setting that READ does not show", live.Feed.Name)
	case guess.Status.Inactive:
		result.problem = fmt.Errorf("its feed %s is switched off, and registering it would switch it on", live.Feed.Name)
	}
	if guess.IsAlarm {
		result.cleanAlarm(s.Now)
	}
	if !guess.Confirmed {
		flagSecret(parameters, IsBlank)
	}
	return result, nil
}

// WhyUnknown completes the sentence "the feed …" for a feed that reports no settings.
func (g FeedGuess) WhyUnknown() string {
	if g.Status.Missing {
		return "has no registration for it under this key"
	}
	return "does not answer READ"
}

func unknownFeed(live *entity.Live, problem error) registration {
	return registration{&entity.Feed{Name: live.Feed.Name, Parameters: entity.Values{}}, problem}
}

// boundParameters returns the own parameters of the binding that a feed is named through, if there is one.
func (s *Snapshot) boundParameters(name entity.Name) entity.Values {
	binding := s.fetched[name.Parent()]
	if name.IsForeign() || binding == nil || !binding.IsBinding() {
		return nil
	}
	return s.captureValues(binding, s.Guess(binding)).Parameters
}

// recordedFeed takes the parameters from the mark, and asks the feed only for those that the mark withholds.
func (s *Snapshot) recordedFeed(ctx context.Context, live *entity.Live, call *entity.FeedCall, bound entity.Values) (registration, error) {
	result := registration{feed: &entity.Feed{Name: live.Feed.Name, Parameters: entity.Values{}, Sources: call.Sources, Bound: bound}}
	for name, value := range call.Parameters {
		result.feed.Parameters[name] = entity.Value{JSON: value}
	}
	key := s.client.Key()
	var status entity.FeedStatus
	if len(call.Withheld) > 0 && key != "" {
		var err error
		status, err = s.client.ReadFeed(ctx, live.Name, result.feed)
		if err != nil {
			return registration{}, err
		}
	}
	var hidden []string
	for _, name := range call.Withheld {
		// A feed may well mask the secrets that it reports.
		if value := status.Config[name]; value != "" && call.HMACs[name] == key.SignValue(live.Name, name, value) {
			result.feed.Parameters[name] = entity.Value{JSON: value, Secret: live.Mark.WasSecret(entity.FieldFeed + name)}
		} else {
			hidden = append(hidden, name)
		}
	}
	if len(hidden) > 0 {
		result.withhold(hidden)
	}
	for _, source := range call.Sources {
		name := cmp.Or(source.As, source.Key)
		if value := result.feed.Parameters[name]; value.Secret {
			value.Source = &entity.ValueSource{Kind: source.Kind, Name: source.Name, Key: source.Key, JSON: source.JSON}
			result.feed.Parameters[name] = value
		}
	}
	return result, nil
}

// withhold makes the parameters secrets whose values are not at hand.
func (r *registration) withhold(names []string) {
	for _, name := range names {
		r.feed.Parameters[name] = entity.Value{Secret: true}
	}
	r.problem = fmt.Errorf("its feed %s does not show the value of %s", r.feed.Name, strings.Join(names, ", "))
}

// cleanAlarm drops a start that has passed, which changes nothing. What else the provider would refuse is a problem.
func (r *registration) cleanAlarm(now time.Time) {
	var found diag.List
	feed.CleanAlarm(r.feed.Parameters, now, func(severity diag.Severity, format string, args ...any) *diag.Diagnostic {
		return found.Addf(severity, diag.InvalidFeed, diag.Position{}, format, args...)
	})
	for _, d := range found {
		if d.Severity != diag.Note {
			r.problem = errors.New(d.Summary)
		}
	}
}

func hasCiphertext(values entity.Values) bool {
	return slices.ContainsFunc(values.Keys(), func(name string) bool { return values[name].IsEncrypted() })
}
