package entity

// Recorded has parts of the mark that an entity had when it was read back from a server. They stand in for
// what NewMark would compute, because the server does not show all that a manifest said: it resolves
// nodejs:default, and may show only the ciphertext of a value. An entity that is written back thus gets the
// mark that it had, and its manifests find it unchanged.
type Recorded struct {
	Digest string
	// Limits are those that the manifest declared. The entity may have further ones.
	Limits Limits
	// Secrets and Feed are nil unless the entity still holds the very secrets that they sign.
	Secrets *SecretsMark
	Feed    *FeedMark
}

// applyTo puts the recorded parts in a new mark. The receiver may be nil.
func (r *Recorded) applyTo(mark *Mark) {
	if r == nil {
		return
	}
	mark.Digest = r.Digest
	mark.Limits = r.Limits
	if r.Secrets != nil {
		mark.Secrets = *r.Secrets
	}
	if r.Feed == nil || len(mark.Feeds) == 0 {
		return
	}
	feed := &mark.Feeds[0]
	feed.Digest = r.Feed.Digest
	if feed.Key == r.Feed.Key {
		feed.HMAC = r.Feed.HMAC
	}
}
