package plan

import (
	"time"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// Expectation is what a listing shows of an entity that is in order. It is small,
// so that an operator can keep one for each resource and check them all against
// one listing.
type Expectation struct {
	want *entity.Entity
	mark entity.Mark
	// verified is the time of a write that was compared in full and found in order.
	verified time.Time
}

func (r *run) expectations() []Expectation {
	var expectations []Expectation
	for _, want := range r.request.Desired {
		if r.leftOut[want.Name] {
			continue
		}
		listed := *want
		listed.Parameters = nil
		listed.PackageEnv = nil
		listed.Exec = entity.Exec{}
		listed.Origin = diag.Origin{}
		expectation := Expectation{want: &listed}
		if change := r.changes[want.Name]; change != nil && !change.Rule.StatusOnly {
			expectation.mark = change.Mark
			listed.API = change.Desired.API
		} else {
			live := r.state.Entities[want.Name]
			expectation.mark = *live.Mark
			expectation.verified = live.Updated
			listed.API = live.API // The live API has the functions' passwords.
		}
		expectations = append(expectations, expectation)
	}
	return expectations
}

// Name returns the entity's name.
func (s Expectation) Name() entity.Name { return s.want.Name }

// Kind returns the entity's kind.
func (s Expectation) Kind() entity.Kind { return s.want.Kind }

// Version returns the version that the entity should have.
func (s Expectation) Version() string { return s.mark.Version }

// Trigger returns the trigger that must be read in full to check a rule. For other kinds it is zero.
func (s Expectation) Trigger() entity.Name { return s.want.Trigger }

// IsMet reports whether a listing shows the entity as expected.
func (s Expectation) IsMet(state *State) bool {
	live := state.Entities[s.want.Name]
	if live == nil || live.Kind != s.want.Kind || live.Mark == nil || !live.MatchesMark() && !live.Updated.Equal(s.verified) {
		return false
	}
	c := diff{server: state, change: &Change{}, want: s.want, live: live, was: *live.Mark}
	c.change.Mark = s.mark
	c.compareListed()
	if live.Kind == entity.Rule {
		c.compareLink(state.Entities[live.Trigger])
	}
	return c.markIsCurrent() && len(c.change.Fields) == 0 && !c.unlinked && routesAreValid(live, state)
}
