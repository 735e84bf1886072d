package entity

import "time"

// writeTolerance is how far the server's time of a write may be from the
// mark's before someone else is suspected.
const writeTolerance = 2 * time.Minute

// Detail is how much of a live entity is known.
type Detail int

const (
	// Listed is what lists show: no parameters, exec or rule links.
	Listed Detail = iota
	// Fetched is everything but code.
	Fetched
	// FetchedWithCode is everything.
	FetchedWithCode
)

// Live is an entity as found on the server. The parameters of a packaged
// function and of a binding include those that it inherits; a rule's status is
// in its trigger's Links.
type Live struct {
	Entity
	// Mark is nil if the entity has none.
	Mark    *Mark
	Updated time.Time
	// ClockSkew is how far the Date header of the server's answer was ahead of our own clock.
	ClockSkew time.Duration
	Detail    Detail
	// Unreadable says that the server lists the entity but refuses to show it, as it
	// does a binding whose target is gone.
	Unreadable bool
	// Links has the rules of a fetched trigger.
	Links map[Name]Link
	// Contents lists the functions of a fetched package.
	Contents []Name
	// Hosting is set for an API.
	Hosting *Hosting
}

// Link is a trigger's record of one rule. OpenWhisk acts on this record, and not on the rule itself.
type Link struct {
	Function Name
	Active   bool
}

// MatchesMark reports whether the last write to the entity was the one that left its mark.
func (l *Live) MatchesMark() bool {
	if l.Mark == nil || l.Mark.Version != l.Version {
		return false
	}
	// The gateway records no time of a write, but it lists everything that the digest covers.
	if l.Kind == API {
		found := Entity{Kind: API, API: l.API, Orphan: l.Mark.Orphan}
		return found.digest() == l.Mark.Digest && l.Hosting.Backend == l.Mark.Backend
	}
	// Older servers do not say when an entity was written.
	if l.Updated.IsZero() {
		return true
	}
	// The mark's time comes from the Date header, which a proxy with a wrong clock
	// may have set. Someone else's write is later than ours, and not by just that skew.
	delay := l.Updated.Sub(l.Mark.Written)
	return delay <= writeTolerance || (delay+l.ClockSkew).Abs() <= writeTolerance
}

// IsHistory reports whether the entity only stores a part of some project's history.
func (l *Live) IsHistory() bool { return l.Mark != nil && l.Mark.Manager == ManagerHistory }

// IsIntact reports whether the entity is as a finished write of wskctl's left it.
func (l *Live) IsIntact() bool { return l.MatchesMark() && !l.Mark.Pending }

// Secrets returns an entity that has only the values that are known to be secret, to give to a
// redactor.
func (l *Live) Secrets() *Entity {
	secrets := &Entity{Parameters: Values{}}
	for field, value := range l.fields() {
		if value.Secret || l.Mark != nil && l.Mark.WasSecret(field) {
			secrets.Parameters[field] = Value{JSON: value.JSON, Secret: true}
		}
	}
	return secrets
}

// FeedStatus is a feed's answer to READ.
type FeedStatus struct {
	// Unknown says that the feed gave no usable answer.
	Unknown  bool
	Missing  bool
	Inactive bool
	// Config has the settings that the feed reports.
	Config map[string]JSON
}
