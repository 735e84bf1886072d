package plan

import (
	"time"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// Request is the state to reach, and what may be done to get there.
type Request struct {
	Owner entity.Owner
	// UID goes into the marks that are written. It is empty outside a cluster.
	UID     string
	Desired []*entity.Entity
	// Retired lists declared entities to remove, if Owner owns them.
	Retired []*entity.Entity

	Scope     Scope
	Ownership Ownership
	Refresh   Refresh
	Deletion  Deletion
	// IgnoreOrphan deletes an entity whatever its mark's deletion policy, to undo the write that made it.
	IgnoreOrphan bool
	// ReregisterFeeds registers a feed again if another key registered it and this key cannot read the registration.
	ReregisterFeeds bool
	// Commit goes in the mark of each entity that is written.
	Commit string
	// Signatures has the HMACs of entities' secrets, from a caller that has made sure of the values
	// in another way. They hold even for secrets that are kept as ciphertext.
	Signatures map[entity.Name]entity.SecretsMark

	// intactMarks is set by KeepSecrets. It has the marks whose HMACs hold for the secrets that the server has.
	intactMarks map[entity.Name]*entity.Mark
}

// Scope says what becomes of the entities that the owner has and the request does not name.
type Scope int

const (
	// DeclaredOnly does not look at them.
	DeclaredOnly Scope = iota
	// ReportLeftovers lists them in the plan's Leftovers.
	ReportLeftovers
	// PruneLeftovers removes them.
	PruneLeftovers
)

// Deletion says how far a plan may go in deleting entities.
type Deletion int

const (
	// DeleteUnwanted deletes only what is retired or pruned.
	DeleteUnwanted Deletion = iota
	// DeleteAndReplace also deletes an entity that is in the way of a write, such
	// as a package that must become a binding.
	DeleteAndReplace
	// OrphanUnwanted takes the mark off what is retired or pruned, and leaves it on the server.
	OrphanUnwanted
)

// Ownership says which entities without the owner's mark a request may change.
// Copy it whole, because a missing field can change whose an entity is taken to be.
type Ownership struct {
	// Adopt takes over unmarked entities. AdoptFrom takes over those of the project,
	// or of the resource in a cluster, that it names.
	Adopt     bool
	AdoptFrom string
	// Predecessors describes other deployers' annotations, which say who owns an unmarked entity.
	Predecessors []entity.Predecessor
	Sharing      Sharing
	// PreviouslyOwned says that the caller has a record of owning Desired and Retired,
	// which stands in for an erased mark.
	PreviouslyOwned bool
	Transfers       Transfers
}

// Sharing says whether other manifests may name the same packages and APIs, as wskdeploy's may.
type Sharing int

const (
	// Exclusive means that each entity is declared by one project.
	Exclusive Sharing = iota
	// SharedNamed is for shared manifests that state a project name.
	SharedNamed
	// SharedUnnamed is for shared manifests that state none.
	SharedUnnamed
)

// Refresh says how far a plan trusts the marks.
type Refresh int

const (
	// TrustMarks takes an entity as unchanged if the lists agree with its mark.
	TrustMarks Refresh = iota
	// CheckFeeds trusts the marks, but asks each feed about its registration.
	CheckFeeds
	// CompareAll trusts no mark. It compares everything, code and feeds included.
	CompareAll
)

// State is what is known of the server.
type State struct {
	Catalog entity.Catalog
	Now     time.Time
	// Host is the name by which the server is reached.
	Host string
	// Listed says that Entities has the whole namespace. Otherwise the plan asks
	// for each entity that it needs.
	Listed   bool
	Entities map[entity.Name]*entity.Live
	// Rows is the listing as it came. It has the entities that store histories too, which Entities lacks.
	Rows []*entity.Live
	// Absent has the names that were read and not found.
	Absent map[entity.Name]bool
	// Feeds has what each trigger's feed said about its registration.
	Feeds map[entity.Name]entity.FeedStatus
	// ListedAPIs says that the listing asked the gateway too.
	ListedAPIs bool
	// NoGateway says that APIs were asked for, and the server has no gateway.
	NoGateway bool
	// GatewayFailure is why a listing lacks the APIs that it asked for.
	GatewayFailure error
}

// NewState returns a state that knows nothing.
func NewState() *State {
	return &State{
		Entities: map[entity.Name]*entity.Live{},
		Absent:   map[entity.Name]bool{},
		Feeds:    map[entity.Name]entity.FeedStatus{},
	}
}

func (s *State) entity(name entity.Name) *entity.Entity {
	if live := s.Entities[name]; live != nil {
		return &live.Entity
	}
	return nil
}

// Read asks for more state.
type Read struct {
	// Kind is a guess, as a name may belong to any kind.
	Kind entity.Kind
	Name entity.Name
	// WithCode asks for a function's code too, expected to have CodeSize bytes.
	WithCode bool
	CodeSize int64
	// Feed, if it is set, asks that feed about the trigger's registration instead.
	Feed *entity.Feed
}

// FirstReads lists what a plan is sure to need that lists do not show, so that
// it can be read alongside them: triggers that have rules, and other namespaces.
func FirstReads(desired []*entity.Entity) []Read {
	declared := NewIndex(desired)
	var reads []Read
	seen := map[entity.Name]bool{}
	for _, e := range desired {
		for _, ref := range e.References() {
			name := declared.Resolve(ref.Name)
			if !seen[name] && (ref.Kind == entity.Trigger || name.IsForeign() && !name.IsAdobeValidator()) {
				seen[name] = true
				reads = append(reads, Read{Kind: ref.Kind, Name: name})
			}
		}
	}
	return reads
}
