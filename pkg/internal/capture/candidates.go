package capture

import (
	"maps"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// maxCombined is the number of edits whose every combination is tried.
const maxCombined = 8

// An edit changes a guess at a manifest in a way that the server would not show.
type edit func(*entity.Entity)

// findCandidate applies combinations of the edits to the guess, and returns the first result that
// matches, or nil. Of the edits after the first maxCombined, it tries only none and all.
func findCandidate(guess *entity.Entity, edits []edit, matches func(*entity.Entity) bool) *entity.Entity {
	for set := range 1 << min(len(edits), maxCombined+1) {
		candidate := clone(guess)
		for i, apply := range edits {
			if set&(1<<min(i, maxCombined)) != 0 {
				apply(candidate)
			}
		}
		if matches(candidate) {
			return candidate
		}
	}
	return nil
}

// clone copies all that an edit may change.
func clone(e *entity.Entity) *entity.Entity {
	other := *e
	other.Parameters = maps.Clone(e.Parameters)
	if e.Feed != nil {
		other.Feed = new(*e.Feed)
		other.Feed.Parameters = maps.Clone(e.Feed.Parameters)
	}
	return &other
}
