package plan

import (
	"maps"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/inventory"
)

// declarations is a request with its entities indexed by name.
type declarations struct {
	request  Request
	declared Index
	retired  Index
}

func newDeclarations(request Request) declarations {
	return declarations{request: request, declared: NewIndex(request.Desired), retired: NewIndex(request.Retired)}
}

// Planner makes plans for one request.
type Planner struct {
	input     declarations
	marks     map[entity.Name]entity.Mark
	key       entity.Key
	namespace string
	// fingerprint identifies the key in the marks of feeds.
	fingerprint string
	diags       diag.List
}

// New does the work that needs no state: it computes the marks and checks the
// declarations. The key is empty if the user has only a token.
func New(request Request, namespace string, key entity.Key) *Planner {
	localize := func(entities []*entity.Entity) (local []*entity.Entity) {
		for _, e := range entities {
			local = append(local, e.In(namespace))
		}
		return local
	}
	request.Desired = localize(request.Desired)
	request.Retired = localize(request.Retired)
	p := &Planner{
		input: newDeclarations(request), marks: map[entity.Name]entity.Mark{},
		key: key, fingerprint: key.Fingerprint(), namespace: namespace,
	}
	for _, e := range request.Desired {
		if pkg := p.input.declared[e.InheritsFrom()]; pkg != nil {
			e.Inherit(pkg)
		}
		mark := newMark(e, request.Owner, key)
		if was := request.intactMarks[e.Name]; was != nil {
			mark.KeepSignatures(e, was)
		}
		if signature := request.Signatures[e.Name]; signature.HMAC != "" {
			mark.Secrets.HMAC = signature.HMAC
			mark.Secrets.Unsigned = signature.Unsigned
		}
		p.marks[e.Name] = mark
	}
	p.diags = checkDeclared(request.Desired, p.input.declared)
	return p
}

// Mark returns the part of a desired entity's mark that needs no state.
func (p *Planner) Mark(name entity.Name) entity.Mark { return p.marks[name] }

// Make returns the plan, or else what it must know first. Each read must leave its
// entity in the state with the detail asked for, or as unreadable, or as absent.
//
// The passes run in a fixed order, because each reads what the earlier ones record:
//
//  1. Index what is on the server.
//  2. Choose what is left out, what is deleted before the writes, and what is removed after them.
//  3. Compare each desired entity with the server, and check its references against the outcome of 2.
//  4. Make the changes that remove entities.
//  5. Check and protect the changes as a whole.
//  6. Order them.
func (p *Planner) Make(state *State) (*Plan, []Read) {
	r := &run{
		Planner:         p,
		claims:          newClaims(p.input, state),
		plan:            &Plan{Diagnostics: slices.Clone(p.diags), MissingNeeds: map[entity.Name]entity.Reference{}},
		asked:           map[Read]bool{},
		refusedRuntimes: map[string]bool{},
		dependents:      map[entity.Name][]*entity.Live{},
		existed:         nameSet{},
		leftOut:         nameSet{},
		deletedFirst:    nameSet{},
		parentGone:      nameSet{},
		removed:         map[entity.Name]Action{},
		changes:         map[entity.Name]*Change{},
	}
	r.indexLive()

	r.findUnsupported()
	r.findReplacements()
	r.findBrokenLinks()
	r.findRemovals()

	for _, want := range r.request.Desired {
		if !r.leftOut[want.Name] {
			r.decide(want)
			r.checkReferences(want)
		}
	}
	r.reportConflicts()

	r.planRemovals()
	r.planDeletedTriggers()

	r.warnOfBrokenUsers()
	r.restoreErasedMarksFirst()
	if len(r.reads) > 0 {
		return nil, r.reads
	}

	r.plan.Changes = slices.SortedFunc(maps.Values(r.changes), func(a, b *Change) int {
		return inventory.Compare(a.Subject(), b.Subject())
	})
	r.checkKey()
	r.plan.Steps = r.order()
	r.plan.Expectations = r.expectations()
	if r.request.intactMarks != nil {
		r.plan.KeptSecrets = keptSecrets(r.request.Desired)
	}
	return r.plan, nil
}

type nameSet map[entity.Name]bool

// run is one attempt at a plan. It goes on as well as it can where state is
// missing, so that one round gathers all the reads; its plan is then dropped.
type run struct {
	*Planner
	claims
	plan  *Plan
	reads []Read
	asked map[Read]bool

	// Pass 1 fills in these two. dependents has the functions in each package, and
	// the rules on each trigger and function. existed has the names that must have
	// been on the server when an unchanged entity that needs them was written.
	dependents map[entity.Name][]*entity.Live
	existed    nameSet

	// Pass 2 fills in these. The cleared entities are deleted before the writes, and
	// the removed ones after. parentGone has those of cleared that have lost their package or trigger.
	leftOut      nameSet
	deletedFirst nameSet
	parentGone   nameSet
	removed      map[entity.Name]Action

	// The later passes fill in these. prepared lists the changes that have a Prepare step.
	changes   map[entity.Name]*Change
	prepared  []entity.Name
	conflicts []*conflict
	// refusedRuntimes has the causes for which a runtime has been reported.
	refusedRuntimes map[string]bool
	// lacksValidator says that a missing validator has been reported.
	lacksValidator bool
}

func (r *run) indexLive() {
	for _, e := range slices.Concat(r.request.Desired, r.request.Retired) {
		r.find(e.Kind, e.Name)
	}
	for _, live := range r.live {
		for _, base := range []entity.Name{live.Parent(), live.Function} {
			if !base.IsZero() {
				r.dependents[base] = append(r.dependents[base], live)
			}
		}
		want := r.declared[live.Name]
		if want != nil && r.hasOurMark(live) && live.Mark.Digest == r.marks[live.Name].Digest {
			for _, ref := range want.References() {
				r.existed[ref.Name] = true
			}
		}
	}
}

func (r *run) ask(read Read) {
	// Without a key, feeds and the gateway cannot be asked, and checkKey reports that.
	impossible := r.key == "" && (read.Feed != nil || read.Kind == entity.API)
	if !r.asked[read] && !impossible {
		r.asked[read] = true
		r.reads = append(r.reads, read)
	}
}

// find returns the entity if it is known. Unlike confirm, it takes a name that a listing lacks to be
// absent.
func (r *run) find(kind entity.Kind, name entity.Name) *entity.Live {
	if r.state.Listed && !name.IsForeign() {
		return r.state.Entities[name]
	}
	return r.confirm(kind, name)
}

// confirm returns the entity if it is known, and otherwise asks for it, because paging can hide a row
// from a listing.
func (r *run) confirm(kind entity.Kind, name entity.Name) *entity.Live {
	live := r.state.Entities[name]
	if live == nil && !r.state.Absent[name] {
		r.ask(Read{Kind: kind, Name: name})
	}
	return live
}

// fetch asks for the parts of an entity that lists do not show, and reports whether they are known.
func (r *run) fetch(live *entity.Live) bool {
	if live.Detail == entity.Listed && !live.Unreadable {
		r.ask(Read{Kind: live.Kind, Name: live.Name})
	}
	return live.Detail != entity.Listed
}

func (r *run) errorf(code diag.Code, e *entity.Entity, field, format string, args ...any) *diag.Diagnostic {
	return r.plan.Diagnostics.Errorf(code, e.Origin.At(field), format, args...)
}

func (r *run) warnf(code diag.Code, e *entity.Entity, field, format string, args ...any) *diag.Diagnostic {
	return r.plan.Diagnostics.Warnf(code, e.Origin.At(field), format, args...)
}
