package controller

import (
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// shares divides a loop's workers among Connections. None may hold more than
// are left idle, so a server that hangs cannot hold up the others' resources.
type shares struct {
	mu           sync.Mutex
	idle         int
	byConnection map[client.ObjectKey]*share
}

type share struct {
	busy int
	// parked has, in order, the resources that were turned away; isParked keeps it free of repeats.
	parked   []client.ObjectKey
	isParked map[client.ObjectKey]bool
}

// take gives a worker to the Connection, or parks the resource until release returns it.
func (s *shares) take(connection, resource client.ObjectKey) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byConnection == nil {
		s.byConnection = map[client.ObjectKey]*share{}
	}
	own := s.byConnection[connection]
	if own == nil {
		own = &share{isParked: map[client.ObjectKey]bool{}}
		s.byConnection[connection] = own
	}
	if own.busy > 0 && own.busy >= s.idle {
		if !own.isParked[resource] {
			own.isParked[resource], own.parked = true, append(own.parked, resource)
		}
		return false
	}
	own.busy, s.idle = own.busy+1, s.idle-1
	return true
}

// release returns the resources whose turn has come: two, so that the share can
// grow back, or all if no later release would.
func (s *shares) release(connection client.ObjectKey) []client.ObjectKey {
	s.mu.Lock()
	defer s.mu.Unlock()
	own := s.byConnection[connection]
	own.busy, s.idle = own.busy-1, s.idle+1
	if own.busy == 0 {
		delete(s.byConnection, connection)
		return own.parked
	}
	next := first(own.parked, 2)
	own.parked = own.parked[len(next):]
	for _, resource := range next {
		delete(own.isParked, resource)
	}
	return next
}
