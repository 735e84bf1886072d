package plugin

import (
	"cmp"
	"slices"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/swagger"
)

// address identifies an entity as resources refer to it: by its OpenWhisk name,
// within one Connection.
type address struct {
	connection *node
	kind       kind
	name       entity.Name
}

// linker finds nodes by reference, and adds placeholders for those that no resource declares.
type linker struct {
	connections map[ref]*node
	projects    map[ref]*node
	entities    map[address]*node
}

// link gives each resource its Connection and the nodes that it needs.
func link(resources []*node) {
	l := linker{connections: map[ref]*node{}, projects: map[ref]*node{}, entities: map[address]*node{}}
	for _, n := range resources {
		if n.ref.kind == kindConnection {
			l.connections[n.ref] = n
		}
	}
	for _, n := range resources {
		switch object := n.object.(type) {
		case entityResource:
			l.add(n, object)
		case *v1alpha1.Project:
			l.connect(n, object.Spec.OperatorSpec)
			l.projects[n.ref] = n
		}
	}
	for _, n := range resources {
		l.addNeeds(n)
	}
}

func (l linker) connect(n *node, spec v1alpha1.OperatorSpec) {
	connection := ref{kind: kindConnection, namespace: n.ref.namespace, name: v1alpha1.DefaultConnection}
	if spec.ConnectionRef != nil {
		connection.name = spec.ConnectionRef.Name
	}
	if l.connections[connection] == nil {
		l.connections[connection] = &node{ref: connection, state: stateMissing, message: "there is no such Connection"}
	}
	n.connection = l.connections[connection]
}

func (l linker) add(n *node, object entityResource) {
	spec := object.GetEntitySpec()
	l.connect(n, spec.OperatorSpec)
	at := address{connection: n.connection, kind: n.ref.kind, name: entity.Name{Base: cmp.Or(spec.Name, n.ref.name)}}
	if function, ok := object.(*v1alpha1.Function); ok {
		at.name.Package = function.Spec.Package
	}
	// If two resources declare one entity, others depend on the one that owns it.
	if l.entities[at] == nil || object.GetEntityStatus().Entity != "" {
		l.entities[at] = n
	}
}

func (l linker) addNeeds(n *node) {
	need := func(k kind, name string) {
		if at, ok := addressOf(n.connection, k, name); ok && !slices.Contains(n.needs, l.find(at)) {
			n.needs = append(n.needs, l.find(at))
		}
	}
	switch object := n.object.(type) {
	case *v1alpha1.Project:
		for _, dependency := range object.Spec.DependsOn {
			n.needs = append(n.needs, l.findProject(n, dependency.Name))
		}
	case *v1alpha1.Package:
		need(kindPackage, object.Spec.Bind)
	case *v1alpha1.Function:
		need(kindPackage, object.Spec.Package)
		for _, component := range object.Spec.Sequence {
			need(kindFunction, component)
		}
	case *v1alpha1.Trigger:
		if object.Spec.Feed != nil {
			need(kindFunction, object.Spec.Feed.Name)
		}
	case *v1alpha1.Rule:
		need(kindTrigger, object.Spec.Trigger)
		need(kindFunction, object.Spec.Function)
	case *v1alpha1.API:
		for _, function := range swagger.Functions(&object.Spec) {
			need(kindFunction, function.String())
		}
	}
}

// findProject returns a Project that another depends on.
func (l linker) findProject(dependent *node, name string) *node {
	project := ref{kind: kindProject, namespace: dependent.ref.namespace, name: name}
	if l.projects[project] == nil {
		l.projects[project] = &node{ref: project, state: stateMissing, message: "there is no such Project"}
	}
	return l.projects[project]
}

// addressOf returns false for an empty or malformed name. The operator reports a malformed one.
func addressOf(connection *node, k kind, text string) (address, bool) {
	name, err := entity.ParseName(entity.Kind(k), text)
	if object, ok := connection.object.(*v1alpha1.Connection); ok {
		name = name.In(object.Status.Namespace)
	}
	return address{connection: connection, kind: k, name: name}, err == nil
}

// find returns the node at an address. A function that no resource declares still
// needs its package and, if that is a binding, the function in the bound package.
func (l linker) find(at address) *node {
	if n := l.entities[at]; n != nil {
		return n
	}
	n := &node{
		ref:        ref{kind: at.kind, namespace: at.connection.ref.namespace, name: at.name.String()},
		state:      stateExternal,
		connection: at.connection,
	}
	l.entities[at] = n
	parent := l.entities[address{at.connection, kindPackage, at.name.Parent()}]
	if parent == nil || parent.object == nil {
		return n
	}
	n.needs = append(n.needs, parent)
	bound, isBinding := addressOf(at.connection, kindPackage, parent.object.(*v1alpha1.Package).Spec.Bind)
	target := l.entities[address{at.connection, kindFunction, bound.name.Child(at.name.Base)}]
	if isBinding && target != nil && target.object != nil {
		n.needs = append(n.needs, target)
	}
	return n
}
