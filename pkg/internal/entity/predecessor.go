package entity

import (
	"encoding/json"
	"path"
)

// ToolAio is the name of Adobe's deployer.
const ToolAio = "aio"

// aioHash is the projectHash of every mark that aio writes for an app, because it hashes the text
// "[object Object]" in place of the manifest. Nothing else tells its marks from wskdeploy's.
const aioHash = "cebacfcf599ec2a36448f0bc8fd1273d472a93a6"

// Predecessor describes how another deployer marks what it owns, which is an annotation whose value is
// an object with the project's name in one field.
type Predecessor struct {
	// Tool is the deployer's name.
	Tool              string
	Annotation, Field string
	// Alias is a path.Match pattern for a name that aio has for the project. aio does not go by the project's own.
	Alias string
}

// Project returns the project that the predecessor's mark gives an entity to.
func (p Predecessor) Project(e *Entity) (name string, marked bool) {
	var fields map[string]JSON
	if json.Unmarshal([]byte(e.Annotations[p.Annotation].JSON), &fields) != nil {
		return "", false
	}
	if isAios := fields["projectHash"] == String(aioHash); isAios != (p.Tool == ToolAio) {
		return "", false
	}
	name, _ = fields[p.Field].Text()
	return name, name != ""
}

// Knows reports whether the name in one of the predecessor's marks stands for the project that has the name own.
func (p Predecessor) Knows(marked, own string) bool {
	if p.Tool != ToolAio {
		return marked == own
	}
	matches, _ := path.Match(p.Alias, marked) // A malformed pattern matches nothing.
	return matches
}

// WskdeployAnnotations lists the annotation in which wskdeploy records an entity's project,
// and the one that its early versions used.
func WskdeployAnnotations() []Predecessor {
	return []Predecessor{
		{Tool: "wskdeploy", Annotation: AnnotationManaged, Field: "projectName"},
		{Tool: "wskdeploy", Annotation: "managed", Field: "__OW_PROJECT_NAME"},
	}
}

// AioAnnotation describes the annotation in which aio records an entity's project. The alias may be empty.
func AioAnnotation(alias string) Predecessor {
	return Predecessor{Tool: ToolAio, Annotation: AnnotationManaged, Field: "projectName", Alias: alias}
}
