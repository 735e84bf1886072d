package appbuilder

import (
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

const includeKey = "$include"

// maxIncludes keeps files that each include the next several times from taking for ever.
const maxIncludes = 1000

// field is a value of the configuration, which may be spread over several files.
type field struct {
	kit.Field

	// dir is the directory of the file that the value is written in.
	dir string
}

// parse reads a file that holds one map, and reports what is wrong with it.
func (l *loader) parse(name string) (file resource.File, root *document.Node, ok bool) {
	file, ok = l.ReadFile(name)
	if !ok {
		return file, nil, false
	}
	for doc := range document.Parse(file.Text) {
		switch {
		case doc.Err != nil:
			l.Errorf(diag.Syntax, file.At(doc.Err.Line), "%v", doc.Err)
			return file, nil, false
		case root != nil:
			l.Errorf(diag.Syntax, file.At(doc.Root.Line), "the file has a second document").
				Advisef("remove the line with --- before it")
			return file, nil, false
		}
		root = doc.Root
	}
	switch {
	case root == nil:
		l.Errorf(diag.Syntax, file.At(1), "the file is empty").
			Advisef("restore it, or write {} if it is to declare nothing")
	case !root.Is(document.Map):
		l.Errorf(diag.InvalidValue, file.At(root.Line), "the file holds %s", root.Kind).
			Advisef("write a map, with each key on a line of its own")
	default:
		return file, root, l.Spend(resource.CostOf(root))
	}
	return file, nil, false
}

// readConfig reads a YAML file together with all that it includes. The chain has the files that include it.
func (l *loader) readConfig(name string, chain []string) (resource.File, *document.Node, bool) {
	file, root, ok := l.parse(name)
	if !ok {
		return file, nil, false
	}
	kit.CheckLastLine(&l.Set, file)
	// As for aio, paths are relative to a symbolic link, and not to its target.
	file.Dir, _ = tree.Join(name, "..")
	var includers []*document.Node
	for node := range root.Walk {
		readAsJSYAML(node)
		if node.Has(includeKey) {
			includers = append(includers, node)
		}
	}
	chain = append(slices.Clip(chain), file.Path)
	for _, node := range includers {
		ok = l.mergeIncluded(file, node, chain) && ok
	}
	return file, root, ok
}

// mergeIncluded replaces a map's $include with the entries of the file that it names. The map's own keys win.
func (l *loader) mergeIncluded(from resource.File, node *document.Node, chain []string) bool {
	index := slices.IndexFunc(node.Fields, func(f document.Field) bool { return f.Key == includeKey })
	if index < 0 {
		return true // This is an alias of a map that is done.
	}
	directive := node.Fields[index]
	node.Fields = slices.Delete(node.Fields, index, index+1)
	at := from.At(directive.Line)
	if node.Has(includeKey) {
		l.Errorf(diag.Duplicate, at, "the map has %s twice", includeKey).
			Advisef("keep one, and move the other into the file that it includes")
		return false
	}
	name, ok := l.includedPath(field{kit.Field{Key: includeKey, At: at, Node: directive.Value}, from.Dir}, chain)
	if !ok {
		return false
	}
	file, root, ok := l.readConfig(name, chain)
	if !ok {
		return false
	}
	own := map[string]bool{}
	for _, entry := range node.Fields {
		own[entry.Key] = true
	}
	for _, entry := range root.Fields {
		if own[entry.Key] {
			continue
		}
		node.Fields = append(node.Fields, entry)
		if l.included[entry.Value] == nil {
			l.included[entry.Value] = &file
		}
	}
	return true
}

func (l *loader) includedPath(directive field, chain []string) (name string, ok bool) {
	l.includeCount++
	if l.includeCount == maxIncludes+1 {
		l.Errorf(diag.TooLarge, directive.At, "files are included more than %d times", maxIncludes).
			Advisef("join some of them")
	}
	name, ok = l.path(directive)
	if !ok || l.includeCount > maxIncludes {
		return "", false
	}
	switch resolved, err := l.In.Tree.EvalSymlinks(name); {
	case err != nil:
		l.Errorf(kit.ReadErrorCode(err), directive.At, "%s cannot be included: %v", l.In.Tree.Name(name), tree.Cause(err)).
			Advisef("correct the path, which is relative to this file")
	case slices.Contains(chain, resolved):
		l.Errorf(diag.Cycle, directive.At, "%s comes to include itself", l.In.Tree.Name(name)).
			Advisef("remove one %s", includeKey)
	default:
		return name, true
	}
	return "", false
}

// top returns the whole of a file as a field.
func top(file resource.File, root *document.Node) field {
	if root == nil {
		return field{}
	}
	return field{kit.Field{Key: "the file", At: file.At(root.Line), Node: root}, file.Dir}
}

// child returns an entry of a map, at the position of its key.
func (l *loader) child(parent field, entry document.Field) field {
	f := field{kit.Field{Key: entry.Key, At: diag.Position{File: parent.At.File, Line: entry.Line}, Node: entry.Value}, parent.dir}
	if file := l.included[entry.Value]; file != nil {
		f.At.File = file.Name
		f.dir = file.Dir
	}
	return f
}

// get returns the entry of a map with the given key, or the zero field.
func (l *loader) get(parent field, key string) field {
	if parent.Node == nil {
		return field{}
	}
	for _, entry := range parent.Node.Fields {
		if entry.Key == key {
			return l.child(parent, entry)
		}
	}
	return field{}
}

// entries returns the entries of a map. It reports and leaves out those with errors.
func (l *loader) entries(parent field) []field {
	if !parent.IsSet() || !l.Expect(parent.Field, "write a map, with each key indented on a line of its own", document.Map) {
		return nil
	}
	var entries []field
	for _, entry := range parent.Node.Fields {
		if f := l.child(parent, entry); entry.Err != nil {
			l.Errorf(diag.InvalidValue, f.At, "%s %v", parent.Key, entry.Err)
		} else {
			entries = append(entries, f)
		}
	}
	return entries
}

// checkKeys reports whether a value is a sound map, or empty. Like aio it lets unknown keys pass, but
// it warns of one that is nearly a known one, since that is probably meant to have an effect.
func (l *loader) checkKeys(f field, known ...string) bool {
	entries := l.entries(f)
	for _, entry := range entries {
		if suggestion := diag.Suggest(entry.Key, slices.Values(known)); suggestion != "" && !slices.Contains(known, entry.Key) {
			l.Warnf(diag.UnknownField, entry.At, "the key %q has no effect%s", entry.Key, suggestion).
				Advisef("correct or remove it")
		}
	}
	return !f.IsSet() || f.Is(document.Map) && len(entries) == len(f.Node.Fields)
}

// text returns a scalar's text, which is empty if the field is absent.
func (l *loader) text(f field) (text string, ok bool) {
	if f.IsNull() {
		return "", true
	}
	if !l.Expect(f.Field, "write one line of text", document.String, document.Number) {
		return "", false
	}
	return strings.TrimSpace(f.Node.Text), true
}

// path returns the place in the file system that a field names.
func (l *loader) path(f field) (name string, ok bool) {
	text, ok := l.text(f)
	if !ok {
		return "", false
	}
	name, err := tree.Join(f.dir, text)
	switch {
	case text == "":
		l.Errorf(diag.MissingField, f.At, "%s is empty", f.Key).
			Advisef("give it a path")
	case err != nil:
		l.Errorf(diag.InvalidValue, f.At, "%s is %v", f.Key, err).
			Advisef("correct the path, which is relative to this file")
	default:
		return name, true
	}
	return "", false
}
