package wskdeploy

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

// What gives a file away before it is parsed, or if it cannot be.
var (
	rootLine    = regexp.MustCompile(`(?m)^[ \t]{0,4}["']?(packages|package|project|application)["']?[ \t]*:`)
	sectionLine = regexp.MustCompile(`(?m)^[ \t]+(actions|sequences|triggers)[ \t]*:[ \t]*(#.*)?\n(\s*#.*\n)*\s*[^\s#-]`)
	entityLine  = regexp.MustCompile(`(?m)^[ \t]+(function|code|docker|location|feed|runtime)[ \t]*:`)
)

// Recognizes takes a file for wskdeploy's if it plainly declares entities. Of one
// that the user named, or that is called as wskdeploy's are, it asks less.
func (Format) Recognizes(file resource.File) bool {
	suggestive := hasStem(file.Name, manifestStem) || hasStem(file.Name, deploymentStem)
	expected := file.Named || suggestive
	if !expected && (!isYAML(file.Name) || !mentionsSection(file.Text)) || isForeign(file) || !expected && !rootLine.Match(file.Text) {
		return false
	}
	switch doc := firstDocument(file); {
	case doc.Err != nil:
		return isCalled(file.Name, manifestStem) ||
			rootLine.Match(file.Text) && (suggestive || sectionLine.Match(file.Text) && entityLine.Match(file.Text))
	case doc.Root == nil:
		return isCalled(file.Name, manifestStem)
	case doc.Root.Get("kind") != nil, doc.Root.Kind == document.List:
		return false
	case expected:
		return file.Named && isCalled(file.Name, manifestStem) || hasOnlyOurKeys(doc.Root) || holds(doc.Root, declaresEntities)
	default:
		return slices.ContainsFunc(doc.Root.Fields, func(f document.Field) bool {
			return slices.Contains(rootKeys(), f.Key) && f.Value.Kind == document.Map && holds(f.Value, declaresEntities)
		})
	}
}

// isForeign reports whether a file is surely for Kubernetes, pnpm, Cloud Foundry
// or Adobe, whose files have the names or the keys of ours.
func isForeign(file resource.File) bool {
	for _, key := range []string{"apiVersion:", "lockfileVersion:", "applications:"} {
		if bytes.HasPrefix(file.Text, []byte(key)) || bytes.Contains(file.Text, []byte("\n"+key)) {
			return true
		}
	}
	// Further in, apiVersion may be the name of an input.
	return bytes.Contains(file.Text, []byte("runtimeManifest:")) ||
		bytes.Contains(file.Text, []byte("apiVersion")) && firstDocument(file).Root.Get("apiVersion") != nil
}

// isDeployment tells a deployment file, which has the same schema as a manifest.
func isDeployment(file resource.File, accompanied bool) bool {
	root := firstDocument(file).Root
	switch {
	case isCalled(file.Name, deploymentStem) && (accompanied || !file.Named):
		return true
	case hasStem(file.Name, manifestStem), root != nil && holds(root, declaresEntities):
		return false
	default:
		return hasStem(file.Name, deploymentStem) || accompanied && root != nil && holds(root, func(n *document.Node) bool { return n.Get("actions") != nil })
	}
}

func mentionsSection(text []byte) bool {
	return slices.ContainsFunc([]string{"actions", "triggers", "rules", "dependencies"}, func(key string) bool { return bytes.Contains(text, []byte(key)) })
}

func hasOnlyOurKeys(root *document.Node) bool {
	return len(root.Fields) > 0 && !slices.ContainsFunc(root.Fields, func(f document.Field) bool {
		return !slices.Contains(rootKeys(), f.Key) || f.Value.Kind == document.List || f.Key != "filepath" && f.Value.Kind == document.String
	})
}

// declaresEntities reports whether a map is a package with more in it than a
// deployment file would have.
func declaresEntities(pkg *document.Node) bool {
	for section, keys := range map[string][]string{
		"actions":      {"function", "location", "code", "docker", "native", "runtime"},
		"sequences":    {"actions"},
		"triggers":     {"feed", "source"},
		"rules":        {"trigger"},
		"dependencies": {"location"},
	} {
		if entities := pkg.Get(section); entities != nil && slices.ContainsFunc(entities.Fields, func(f document.Field) bool {
			return slices.ContainsFunc(keys, func(key string) bool { return f.Value.Get(key) != nil })
		}) {
			return true
		}
	}
	return false
}

func holds(root *document.Node, wanted func(*document.Node) bool) bool {
	for node := range root.Walk {
		if node.Kind == document.Map && wanted(node) {
			return true
		}
	}
	return false
}

func firstDocument(file resource.File) document.Document {
	for doc := range document.ParseLegacy(file.Text) {
		return doc
	}
	return document.Document{}
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func isYAML(name string) bool { return extension(name) == ".yaml" || extension(name) == ".yml" }

// hasStem reports whether a YAML file's name has a word in it, as manifest-prod.yaml has.
func hasStem(name, stem string) bool {
	return isYAML(name) && strings.Contains(strings.ToLower(path.Base(name)), stem)
}

func isCalled(name, stem string) bool {
	return isYAML(name) && strings.EqualFold(path.Base(name), stem+path.Ext(name))
}
