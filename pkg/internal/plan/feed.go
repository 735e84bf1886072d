package plan

import (
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/feed"
)

func feedName(e *entity.Entity) entity.Name {
	if e.Feed == nil {
		return entity.Name{}
	}
	return e.Feed.Name
}

// registeredFeeds lists every feed that a live trigger may be registered with.
func (r *run) registeredFeeds(live *entity.Live) []entity.FeedMark {
	if live.Kind != entity.Trigger {
		return nil
	}
	var feeds []entity.FeedMark
	candidates := []entity.Name{feedName(&live.Entity)}
	if live.Mark != nil {
		feeds = slices.Clone(live.Mark.Feeds)
	} else if r.claim(live) == markErased {
		// What erased the mark has erased the feed annotation too.
		candidates = append(candidates, feedName(r.asDeclared(live)))
	}
	for _, name := range candidates {
		if !name.IsZero() && !slices.ContainsFunc(feeds, func(f entity.FeedMark) bool { return f.Name == name }) {
			feeds = append(feeds, entity.FeedMark{Name: name})
		}
	}
	return feeds
}

// dropFeeds plans to unregister all of a live trigger's feeds before the trigger is deleted.
func (r *run) dropFeeds(change *Change) {
	change.Trigger.StaleFeeds = r.registeredFeeds(change.Live)
	if len(change.Trigger.StaleFeeds) == 0 {
		return
	}
	r.warnOfOtherKey(change)
	change.Trigger.UnregisterEarly = r.losesFeedAction(change.Trigger.StaleFeeds)
	if change.Trigger.UnregisterEarly {
		r.prepare(change)
	} else {
		r.setPendingMark(change)
	}
}

// losesFeedAction reports whether the writes take one of the feeds' actions away.
func (r *run) losesFeedAction(feeds []entity.FeedMark) bool {
	return slices.ContainsFunc(feeds, func(registered entity.FeedMark) bool {
		return slices.ContainsFunc(r.livePath(registered.Name), func(name entity.Name) bool {
			want := r.declared[name]
			live := r.state.Entities[name]
			retargeted := want != nil && live != nil && live.IsBinding() && want.Binding != live.Binding
			return r.deletedFirst[name] || retargeted
		})
	})
}

func (r *run) warnOfOtherKey(change *Change) {
	for _, stale := range change.Trigger.StaleFeeds {
		if r.key != "" && stale.Key != "" && stale.Key != r.fingerprint {
			r.warnf(diag.FeedRegistration, change.Subject(), "spec.feed",
				"the feed %s of %s was registered with another key, and may keep that registration out of this key's reach", stale.Name, change.Live).
				Advisef("revoke the old key to stop it")
		}
	}
}

// planFeed decides whether a live trigger's feed is registered again, unregistered or left as it is.
func (c *comparison) planFeed() {
	change := c.change
	registered := c.registeredFeeds(c.live)
	change.Trigger.UnregisterEarly = c.losesFeedAction(registered)
	if !change.Trigger.UnregisterEarly && c.want.Feed != nil && len(registered) == 1 && c.keepsFeed(registered[0]) {
		c.keepCall(registered[0])
		return
	}
	change.Trigger.UnregisterEarly = change.Trigger.UnregisterEarly || c.losesBoundSettings(registered)
	change.Trigger.StaleFeeds = registered
	change.Trigger.RegisterFeed = c.want.Feed != nil
	c.warnOfOtherKey(change)
	if change.Trigger.UnregisterEarly {
		c.prepare(change)
	}
	if !change.Trigger.RegisterFeed {
		return
	}
	// If only a feed's secret has changed, the trigger's own count as in place, and only the feed's HMAC tells.
	wanted := change.Mark.Feeds[0]
	onlySecretsDiffer := slices.ContainsFunc(registered, func(was entity.FeedMark) bool {
		return was.Name == wanted.Name && was.Key == wanted.Key && was.Digest == wanted.Digest && was.HMAC != wanted.HMAC
	})
	// The server does not keep a feed's parameters, so there are no old values to show.
	for _, name := range c.want.Feed.Parameters.Keys() {
		path := entity.FieldFeed + name
		value := c.want.Feed.Parameters[name]
		overwrites := c.was.WasSecret(path) && (!value.Secret || c.maySecretDiffer(value) || onlySecretsDiffer && !value.Kept)
		c.add(Field{Path: path, Op: Modified, New: show(value), Source: c.sourceOf(value), OverwritesSecret: overwrites})
	}
	if change.Action == Update && !c.was.Pending {
		change.Reason = "registers its feed"
	}
}

// keepCall keeps the mark's record of the parameters that unregister the feed, unless a reference to a
// secret has changed. An old mark without that record gets one only when the trigger is written
// anyway.
func (c *comparison) keepCall(registered entity.FeedMark) {
	wanted := c.change.Mark.Feeds[0]
	canWait := registered.Call == nil && c.was.SameSpec(c.change.Mark) && c.change.Drift == ""
	if canWait || wanted.SameCall(registered) {
		wanted.Call = registered.Call
		c.change.Mark.Feeds = []entity.FeedMark{wanted}
	}
}

// losesBoundSettings reports whether the writes change a binding from which a
// feed takes the settings by which it finds its registration.
func (r *run) losesBoundSettings(feeds []entity.FeedMark) bool {
	return slices.ContainsFunc(feeds, func(registered entity.FeedMark) bool {
		name := registered.Name.Parent()
		want := r.declared[name]
		live := r.state.Entities[name]
		if want == nil || live == nil || live.Mark == nil || !live.IsBinding() || live.Mark.SameSpec(r.marks[name]) {
			return false
		}
		return feed.IsGitHub(&entity.Feed{Bound: want.Parameters}, behindBinding(registered.Name, &live.Entity))
	})
}

func (c *comparison) keepsFeed(registered entity.FeedMark) bool {
	wanted := c.change.Mark.Feeds[0]
	switch {
	case registered.Name != wanted.Name, c.was.Pending:
		return false
	case c.live.Mark == nil:
		// Only an alarm tells enough of its registration to stand in for a lost mark.
		return c.claim(c.live) == markErased && feed.IsAlarm(wanted.Name) && c.feedIsInPlace()
	case registered.Key != wanted.Key:
		return c.keepsFeedOfOtherKey(registered)
	case registered.HMAC != wanted.HMAC:
		return false
	default:
		return c.request.Refresh == TrustMarks && c.change.Drift == "" || c.feedIsInPlace()
	}
}

// keepsFeedOfOtherKey reports whether a registration that another key made can stay. It cannot compare
// secret parameters, because the other key signed them.
func (c *comparison) keepsFeedOfOtherKey(registered entity.FeedMark) bool {
	if registered.Digest != c.change.Mark.Feeds[0].Digest {
		return false
	}
	switch {
	case c.alarmIsOver(c.want.Feed), c.key == "":
	case c.request.Refresh != TrustMarks:
		return false
	case c.request.ReregisterFeeds && c.claim(c.live) == marked:
		c.change.Reason = "its feed is within reach of the new key"
		return !hasSecrets(c.want.Feed.Settings()) && c.registrationFault() == ""
	default:
		c.warnf(diag.FeedRegistration, c.want, "spec.feed",
			"the feed of %s was registered with another key, and stops if that key is revoked", c.want).
			Offer("register it under this key", diag.OptionRefresh)
	}
	c.change.Mark.Feeds = []entity.FeedMark{registered}
	return true
}

func hasSecrets(values entity.Values) bool {
	return slices.ContainsFunc(values.Keys(), func(name string) bool { return values[name].Secret })
}

// faultNoAnswer is the fault of a feed that does not implement READ, whose registration may well be in
// order.
const faultNoAnswer = "its feed does not answer READ"

// registrationFault asks the feed what is wrong with the registration.
func (c *comparison) registrationFault() string {
	declared := c.want.Feed
	switch status, known := c.state.Feeds[c.want.Name]; {
	case declared.Parameters.HasMissing():
		return "" // The feed cannot be asked without its secrets.
	case !known:
		c.ask(Read{Kind: entity.Trigger, Name: c.want.Name, Feed: declared})
		return ""
	case status.Unknown:
		return faultNoAnswer
	case status.Missing:
		return "its feed is no longer registered"
	case status.Inactive && !feed.HasFireLimit(declared, c.declared.Resolve(declared.Name)):
		return "its feed is switched off"
	case !feed.Matches(declared, c.declared.Resolve(declared.Name), status.Config):
		return "its feed was changed outside wskctl"
	default:
		return ""
	}
}

// feedIsInPlace reports whether the feed is registered as declared, and records drift if it is not.
func (c *comparison) feedIsInPlace() bool {
	// The provider switches such an alarm off, and would refuse it if it were sent again.
	if c.alarmIsOver(c.want.Feed) {
		return true
	}
	switch fault := c.registrationFault(); {
	case fault == "":
		return true
	case fault == faultNoAnswer && c.compareAll && feed.IsGitHub(c.want.Feed, c.declared.Resolve(c.want.Feed.Name)):
		// GitHub's feed cannot read its hook, so a full comparison registers it again, without reporting drift.
		return false
	case fault == faultNoAnswer && c.live.Mark != nil:
		c.warnf(diag.NotChecked, c.want, "spec.feed",
			"the feed %s does not answer READ, so the registration of %s was not checked", c.want.Feed.Name, c.want)
		return true
	default:
		c.change.Drift = strings.TrimPrefix(c.change.Drift+"; "+fault, "; ")
		return false
	}
}

func (r *run) alarmIsOver(declared *entity.Feed) bool {
	alarm, ok := r.declared.alarm(declared)
	return ok && alarm.HasEnded(r.state.Now)
}

// alarm returns the feed as an alarm if it is one, even behind a declared binding.
func (x Index) alarm(declared *entity.Feed) (feed.Alarm, bool) {
	if declared == nil {
		return feed.Alarm{}, false
	}
	seen := *declared
	if binding := x[declared.Name.Parent()]; binding != nil && binding.Incomplete {
		seen.Incomplete = true
	}
	return feed.AsAlarm(&seen, x.Resolve(declared.Name))
}

// newMark returns an entity's mark, with the parameters that will be needed to unregister its feed.
func newMark(e *entity.Entity, owner entity.Owner, key entity.Key) entity.Mark {
	mark := entity.NewMark(e, owner, key)
	if e.Feed != nil {
		mark.Feeds[0].Call = feed.Record(e.Name, e.Feed, key)
	}
	return mark
}
