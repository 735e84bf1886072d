package plan

import (
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/entity"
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
	suspects := []entity.Name{feedName(&live.Entity)}
	if live.Mark != nil {
		feeds = slices.Clone(live.Mark.Feeds)
	} else if r.claim(live) == restored {
		// What erased the mark has erased the feed annotation too.
		suspects = append(suspects, feedName(r.asDeclared(live)))
	}
	for _, name := range suspects {
		if !name.IsZero() && !slices.ContainsFunc(feeds, func(f entity.FeedMark) bool { return f.Name == name }) {
			feeds = append(feeds, entity.FeedMark{Name: name})
		}
	}
	return feeds
}

// dropFeeds has all of a live trigger's feeds unregistered before it is deleted.
func (r *run) dropFeeds(change *Change) {
	if change.StaleFeeds = r.registeredFeeds(change.Live); len(change.StaleFeeds) == 0 {
		return
	}
	r.warnOfOtherKey(change)
	if change.DetachEarly = r.losesAnAction(change.StaleFeeds); change.DetachEarly {
		r.prepare(change)
	} else {
		r.hold(change)
	}
}

// losesAnAction reports whether the writes take one of the feeds' actions away.
func (r *run) losesAnAction(feeds []entity.FeedMark) bool {
	return slices.ContainsFunc(feeds, func(feed entity.FeedMark) bool {
		return slices.ContainsFunc(r.livePath(feed.Name), func(name entity.Name) bool { return r.cleared[name] || r.isRetargeted(name) })
	})
}

func (r *run) isRetargeted(name entity.Name) bool {
	want, live := r.declared[name], r.state.Entities[name]
	return want != nil && live != nil && live.IsBinding() && want.Binding != live.Binding
}

func (r *run) warnOfOtherKey(change *Change) {
	for _, feed := range change.StaleFeeds {
		if feed.Key != "" && feed.Key != r.fingerprint {
			r.warnf(change.Subject(), "spec.feed", "the feed %s of %s was registered with another key, and may keep that registration out of this key's reach; revoke the old key to stop it", feed.Name, change.Live)
		}
	}
}

// planFeed settles whether a live trigger's registration stays as it is.
func (c *comparison) planFeed() {
	change, registered := c.change, c.registeredFeeds(c.live)
	change.DetachEarly = c.losesAnAction(registered)
	if !change.DetachEarly && c.want.Feed != nil && len(registered) == 1 && c.keepsFeed(registered[0]) {
		return
	}
	change.StaleFeeds, change.RegisterFeed = registered, c.want.Feed != nil
	c.warnOfOtherKey(change)
	if change.DetachEarly {
		c.prepare(change)
	}
	if !change.RegisterFeed {
		return
	}
	// The server does not keep a feed's parameters, so there are no old values to show.
	for _, name := range c.want.Feed.Parameters.Keys() {
		c.add(Field{Path: entity.FieldFeed + name, Op: Modified, New: show(c.want.Feed.Parameters[name])})
	}
	if change.Action == Update && !c.was.Pending {
		change.Reason = "registers its feed"
	}
}

func (c *comparison) keepsFeed(registered entity.FeedMark) bool {
	wanted := c.change.Mark.Feeds[0]
	switch {
	case registered.Name != wanted.Name, c.was.Pending:
		return false
	case c.live.Mark == nil:
		// Only an alarm tells enough of its registration to stand in for a lost mark.
		return c.claim(c.live) == restored && IsAlarm(wanted.Name) && c.feedIsInPlace()
	case registered.Key != wanted.Key:
		return c.keepsFeedOfOtherKey(registered)
	case registered.HMAC != wanted.HMAC:
		return false
	default:
		return !c.request.Refresh && c.change.Drift == "" || c.feedIsInPlace()
	}
}

// keepsFeedOfOtherKey cannot compare secret parameters, as their HMAC is the other key's.
func (c *comparison) keepsFeedOfOtherKey(registered entity.FeedMark) bool {
	if registered.Digest != c.change.Mark.Feeds[0].Digest {
		return false
	}
	spent := c.alarmIsOver(c.want.Feed)
	if c.request.Refresh && !spent {
		return false
	}
	if !spent {
		c.warnf(c.want, "spec.feed", "the feed of %s was registered with another key, and stops if that key is revoked; deploy with --refresh to register it with this one", c.want)
	}
	c.change.Mark.Feeds = []entity.FeedMark{registered}
	return true
}

// feedIsInPlace asks the feed, and records drift if it is not.
func (c *comparison) feedIsInPlace() bool {
	feed := c.want.Feed
	// The provider switches such an alarm off, and would refuse it if it were sent again.
	if c.alarmIsOver(feed) {
		return true
	}
	status, known := c.state.Feeds[c.want.Name]
	var fault string
	switch {
	case !known:
		c.ask(Read{Kind: entity.Trigger, Name: c.want.Name, Feed: feed.Name})
		return true
	case status.Unknown && c.live.Mark == nil:
		return false
	case status.Unknown:
		c.warnf(c.want, "spec.feed", "the feed %s does not answer READ, so the registration of %s was not checked", feed.Name, c.want)
		return true
	case status.Missing:
		fault = "its feed is no longer registered"
	case status.Inactive:
		fault = "its feed is switched off"
	case !c.configMatches(feed, status.Config):
		fault = "its feed was changed outside wskctl"
	default:
		return true
	}
	if c.change.Drift != "" {
		fault = c.change.Drift + "; " + fault
	}
	c.change.Drift = fault
	return false
}

func (c *comparison) configMatches(feed *entity.Feed, config map[string]entity.JSON) bool {
	if alarm, ok := c.declared.alarm(feed); ok {
		return alarm.matches(config)
	}
	for name, value := range feed.Parameters {
		// A feed may well mask the secrets that it reports.
		if told, ok := config[name]; ok && !value.Secret && !sameSetting(told, value.JSON) {
			return false
		}
	}
	return true
}

func (r *run) alarmIsOver(feed *entity.Feed) bool {
	alarm, ok := r.declared.alarm(feed)
	return ok && alarm.isOver(r.state.Now)
}

// sameSetting lets 5 equal "5", since feeds convert what they are given.
func sameSetting(a, b entity.JSON) bool { return a.Close(b) || plainText(a) == plainText(b) }

func plainText(value entity.JSON) string {
	if text, ok := value.Text(); ok {
		return text
	}
	return string(value)
}
