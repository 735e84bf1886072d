package connection

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// A resource's spec says which entity it declares, but only a Project's files say
// that of a Project. So each Project records here what it last loaded, and a
// resource that needs a newer answer has the Project load again, and waits for it.

// load is what a Project's last attempt found in its source. It is never changed once it is recorded.
type load struct {
	uid        types.UID
	generation int64
	// started is when the attempt began, which was before it asked the source for its revision.
	started  time.Time
	revision string
	// project is the project's name. It is empty until the files have been read.
	project  string
	entities map[entity.Name]shape
	// complete says that the revision declares no other entities. Otherwise those of the previous load are kept too.
	complete bool
}

// shape is what no write can change about an entity.
type shape struct {
	kind    entity.Kind
	binding bool
}

func shapeOf(e *entity.Entity) shape { return shape{e.Kind, e.IsBinding()} }

// loadWait is one resource's wait for Projects to load.
type loadWait struct {
	resource controller.Object
	// cause identifies the spec and the revision that wait, so that each has a deadline of its own.
	cause string
	since time.Time
	// asked has the Projects that were enqueued, and pending those that have yet to answer.
	asked, pending sets.Set[string]
}

// loadStore has the loads of one Connection's Projects, by name. The zero value is ready to use.
type loadStore struct {
	byProject sync.Map

	// mu guards waits. A wait is checked and registered under it, so that it misses no load.
	mu    sync.Mutex
	waits map[resourceID]*loadWait
}

// of returns the zero load for a Project that has made no attempt since the operator started.
func (l *loadStore) of(project controller.Object) load {
	found, _ := l.byProject.Load(project.GetName())
	if last, _ := found.(load); last.uid == project.GetUID() {
		return last
	}
	return load{}
}

// record stores a load, and returns the resources that waited only for it.
func (l *loadStore) record(project string, next load) (done []controller.Object) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.byProject.Store(project, next)
	for _, w := range l.waits {
		if w.pending.Has(project) && len(w.pending.Delete(project)) == 0 {
			done = append(done, w.resource)
		}
	}
	return done
}

func (l *loadStore) forget(id resourceID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.waits, id)
	if id.kind == controller.KindProject {
		l.byProject.Delete(id.name)
	}
}

// Declare records what a Project has loaded from its source's newest revision, even if the request has errors.
func (s *Session) Declare(revision string, request *engine.Request) {
	declared, complete := request.Declared(s.Namespace)
	next := load{revision: revision, project: request.Owner().Project, entities: map[entity.Name]shape{}, complete: complete}
	if last := s.Cache.loads.of(s.r.Object); !complete && last.project != "" {
		// A file with errors may be the one that states the name.
		next.project = last.project
		maps.Copy(next.entities, last.entities)
	}
	for _, e := range declared {
		next.entities[e.Name] = shapeOf(e)
	}
	s.recordLoad(next)
}

// EndAttempt must be called when a Project's reconcile ends. If it did not get as
// far as Declare, this tells the resources that wait for the Project that it tried.
func (s *Session) EndAttempt() {
	if last := s.Cache.loads.of(s.r.Object); !last.started.Equal(s.opened) {
		s.recordLoad(load{revision: last.revision, project: last.project, entities: last.entities})
	}
}

func (s *Session) recordLoad(next load) {
	project := s.r.Object
	next.uid = project.GetUID()
	next.generation = project.GetGeneration()
	next.started = s.opened
	last := s.Cache.loads.of(project)
	for _, waiting := range s.Cache.loads.record(project.GetName(), next) {
		s.r.Operator.Enqueue(waiting)
	}
	if next.complete && (!last.complete || !maps.Equal(last.entities, next.entities)) {
		s.enqueueConflicts()
	}
}

// awaitLoads returns an error until each of the Projects has looked at its source since this
// resource began to wait, or the handover timeout has passed. An attempt that failed
// counts as a look, unless mustSucceed is true for the Project.
func (s *Session) awaitLoads(projects []controller.Object, mustSucceed func(controller.Object) bool, purpose string) error {
	if len(projects) == 0 {
		return nil
	}
	store := &s.Cache.loads
	store.mu.Lock()
	defer store.mu.Unlock()
	own := store.of(s.r.Object)
	w := store.waitOf(s.r.Object, own.revision)
	pending := slices.DeleteFunc(slices.Clone(projects), func(project controller.Object) bool {
		last := store.of(project)
		sameRevision := last.complete && last.revision == own.revision && !controller.IsDeleting(s.r.Object)
		isRecent := last.generation == project.GetGeneration() && (sameRevision || last.started.After(w.since))
		return isRecent && (last.complete || !mustSucceed(project))
	})
	w.pending.Clear()
	deadline := w.since.Add(s.r.Operator.Options.HandoverTimeout)
	if len(pending) == 0 || !time.Now().Before(deadline) {
		return nil
	}
	for _, project := range pending {
		w.pending.Insert(project.GetName())
		if !w.asked.Has(project.GetName()) {
			w.asked.Insert(project.GetName())
			s.r.Operator.Enqueue(project)
		}
	}
	s.requeueWithin(min(time.Until(deadline), handoverPoll))
	return controller.Waiting("waiting until %s for %s to load its source, %s",
		deadline.UTC().Format(time.RFC3339), controller.DescribeSome(pending), purpose)
}

// waitOf returns the wait of a resource as it is now, and starts one if need be. The caller holds mu.
func (l *loadStore) waitOf(resource controller.Object, revision string) *loadWait {
	id := idOf(resource)
	cause := fmt.Sprint(resource.GetUID(), resource.GetGeneration(), controller.IsDeleting(resource), revision)
	if l.waits == nil {
		l.waits = map[resourceID]*loadWait{}
	}
	if w := l.waits[id]; w == nil || w.cause != cause {
		l.waits[id] = &loadWait{resource: resource, cause: cause, since: time.Now(), asked: sets.New[string](), pending: sets.New[string]()}
	}
	return l.waits[id]
}

func (s *Session) requeueWithin(delay time.Duration) {
	// A delay of zero would mean no requeue at all.
	delay = max(delay, time.Millisecond)
	if s.r.RequeueAfter <= 0 || delay < s.r.RequeueAfter {
		s.r.RequeueAfter = delay
	}
}

// enqueueConflicts enqueues the Connection's other resources that want an entity which was not theirs to take.
func (s *Session) enqueueConflicts() {
	key := controller.ConnectionOf(s.r.Object)
	s.r.Operator.EnqueueMatching(key.Namespace, controller.UsesKey(key.Name), func(other controller.Object) bool {
		return controller.ReadyReason(other) == v1alpha1.ReasonOwnershipConflict && other.GetUID() != s.r.Object.GetUID()
	})
}
