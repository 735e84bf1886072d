package export

import (
	"maps"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// maxCombined bounds the doubts whose every combination is tried.
const maxCombined = 8

// A doubt changes a guess in a way that the server would not show.
type doubt func(*entity.Entity)

// search returns the guess with those of the doubts applied that make it match,
// or nil. Of any doubts past the first few, it tries only none and all.
func search(guess *entity.Entity, doubts []doubt, matches func(*entity.Entity) bool) *entity.Entity {
	for set := range 1 << min(len(doubts), maxCombined+1) {
		candidate := clone(guess)
		for i, apply := range doubts {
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

// clone copies all that a doubt may change.
func clone(e *entity.Entity) *entity.Entity {
	other := *e
	other.Parameters = maps.Clone(e.Parameters)
	if e.Feed != nil {
		other.Feed = new(*e.Feed)
		other.Feed.Parameters = maps.Clone(e.Feed.Parameters)
	}
	return &other
}
