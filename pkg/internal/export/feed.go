package export

import (
	"context"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/capture"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/feed"
)

// recoverFeed works out the parameters of an item's feed, and warns if they are uncertain.
func (s *snapshot) recoverFeed(ctx context.Context, it *item) error {
	guess, err := s.GuessFeed(ctx, it.live, nil)
	if err != nil {
		return err
	}
	declared := guess.Feed
	it.want.Feed = declared
	switch {
	case guess.Confirmed:
	case guess.Status.Config == nil:
		declared.Incomplete = true
		it.warnf("its feed %s %s, so its parameters are not known", declared.Name, guess.WhyUnknown()).
			Advisef("write them in place of the reference that has no key")
	case !guess.IsAlarm:
		it.withholdCredentials()
		it.warnf("its feed's parameters are the settings that %s reports, which may be more or fewer than it was given", declared.Name).
			Advisef("check them")
	case it.live.Mark != nil:
		it.warnf("its alarm is not as wskctl registered it, or has a setting that READ does not show, such as maxTriggers").
			Advisef("check its parameters")
	}
	if guess.Confirmed && guess.Status.Missing {
		it.warnf("its feed %s no longer has it registered", declared.Name).
			Advisef("a deploy elsewhere would register it")
	}
	hasEnded := guess.IsAlarm && feed.CleanAlarm(declared.Parameters, s.Now, it.addf)
	if guess.Status.Inactive && !hasEnded {
		it.warnf("its feed is switched off, which a manifest cannot say").
			Advisef("a deploy elsewhere would switch it on")
	}
	return nil
}

// withholdCredentials flags the likely credentials among settings that no mark confirms. If a known
// secret is missing from them, it may be any of them under another name, so all are flagged.
func (it *item) withholdCredentials() {
	values := it.want.Feed.Parameters
	renamed := slices.ContainsFunc(values.Keys(), func(name string) bool { return values[name].Secret && capture.IsBlank(values[name].JSON) })
	for name, value := range values {
		if !capture.IsBlank(value.JSON) && (renamed || feed.IsCredential(name, value.JSON)) {
			values[name] = entity.Value{JSON: value.JSON, Secret: true}
		}
	}
}
