package environment

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/textfile"
)

// validName matches the names that a shell and a flag take as they are.
var validName = lazyregexp.New(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

// parser reads one file. Its errors quote no value, as a key may have been put in the wrong place.
type parser struct {
	kit.Loader

	// dir and home are what relative paths, and those that start with ~/, start from.
	dir, home string
}

// readers has the function that reads each key of a map.
type readers map[string]func(kit.Field)

// Parse reads the contents of the file at the given path. The home directory may be empty.
func Parse(name string, data []byte, home string) (File, error) {
	p := parser{dir: filepath.Dir(name), home: home}
	file := File{Name: name}
	file.Defaults.Origin = diag.Origin{Position: diag.Position{File: name}, Lines: map[string]int{}}
	file.Defaults.Written = map[string]string{}

	var environments kit.Field
	keys := p.sharedKeys(&file.Defaults)
	keys["environments"] = func(f kit.Field) { environments = f }
	p.readMap(p.root(name, data), "the top level", keys, &file.Defaults)
	delete(file.Defaults.Written, "environments")
	for _, entry := range p.entries(environments) {
		file.Environments = append(file.Environments, p.environment(entry, file.Defaults))
	}
	return file, p.Diagnostics.Err()
}

// root returns the file's one document, or the zero Field if it has none that can be read.
func (p *parser) root(name string, data []byte) (root kit.Field) {
	at := func(line int) diag.Position { return diag.Position{File: name, Line: line} }
	if err := textfile.Placeholder(data); err != nil {
		p.Errorf(diag.Unreadable, at(1), "%v", err)
		return root
	}
	text, err := textfile.Normalize(data)
	if err != nil {
		p.Errorf(diag.Unreadable, at(1), "the file is %v", err).Advisef("save it as UTF-8")
		return root
	}
	for doc := range document.Parse(text) {
		switch {
		case doc.Err != nil:
			p.Errorf(diag.Syntax, at(doc.Err.Line), "%v", doc.Err)
		case doc.Root.Is(document.Null):
		case root.Node != nil:
			p.Errorf(diag.Syntax, at(doc.Root.Line), "the file has a second document").Advisef("merge it into the first")
		default:
			root = kit.Field{Key: "the file", At: at(doc.Root.Line), Node: doc.Root}
		}
	}
	return root
}

// entries is Entries, except that it does not take an empty list or string for an empty map.
func (p *parser) entries(f kit.Field) []kit.Field {
	if f.IsNull() || !p.Expect(f, "write a map, with each key indented on a line of its own", document.Map) {
		return nil
	}
	return p.Entries(f)
}

// readMap reads a map that may have only the given keys, and records their lines in e.
func (p *parser) readMap(f kit.Field, noun string, keys readers, e *Environment) {
	for _, entry := range p.entries(f) {
		read, known := keys[entry.Key]
		switch {
		case slices.Contains([]string{"auth", "key", "token"}, strings.ToLower(entry.Key)):
			p.Errorf(diag.Exposed, entry.At, "%s does not belong in this file, which holds no secrets", entry.Key).
				Advisef("set WHISK_AUTH or WHISK_TOKEN in the environment's env file")
		case !known:
			p.Errorf(diag.UnknownField, entry.At, "%s has no key %q%s", noun, entry.Key, diag.Suggest(entry.Key, maps.Keys(keys))).
				Advisef("correct it or its indentation, or remove it")
		case !entry.IsSet() && entry.Key != "environments":
			// A template that left a value out must not quietly turn a safeguard off.
			p.Errorf(diag.MissingField, entry.At, "%s has no value", entry.Key).Advisef("give it one, or remove it")
		case entry.Node.Err != nil:
			p.Errorf(diag.InvalidValue, entry.At, "%s %v", entry.Key, entry.Node.Err)
		default:
			e.Origin.Lines[entry.Key] = entry.At.Line
			e.Written[entry.Key] = entry.Node.Text
			read(entry)
		}
	}
}

// sharedKeys are those that both the top level and an environment may have.
func (p *parser) sharedKeys(e *Environment) readers {
	return readers{
		"name":    func(f kit.Field) { e.Project = p.text(f) },
		"path":    func(f kit.Field) { e.Path = p.path(f) },
		"history": func(f kit.Field) { e.History = p.history(f) },
	}
}

func (p *parser) environmentKeys(e *Environment) readers {
	keys := p.sharedKeys(e)
	maps.Copy(keys, readers{
		"apihost":           func(f kit.Field) { e.APIHost = p.host(f) },
		"namespace":         func(f kit.Field) { e.Namespace = p.namespace(f) },
		"cacert":            func(f kit.Field) { e.CACert = p.path(f) },
		"properties":        func(f kit.Field) { e.Properties = p.path(f) },
		"envFile":           func(f kit.Field) { e.EnvFile = p.path(f) },
		"envCommand":        func(f kit.Field) { e.EnvCommand = p.text(f) },
		"prefix":            func(f kit.Field) { e.Prefix = p.prefix(f) },
		"prune":             func(f kit.Field) { e.Prune = p.boolean(f) },
		"onDrift":           func(f kit.Field) { e.FailOnDrift = p.failOnDrift(f) },
		"protected":         func(f kit.Field) { e.Protected = p.boolean(f) },
		"rollbackOnFailure": func(f kit.Field) { e.RollbackOnFailure = p.boolean(f) },
		"verify":            func(f kit.Field) { e.Verify = p.text(f) },
	})
	return keys
}

func (p *parser) environment(entry kit.Field, defaults Environment) Environment {
	e := defaults
	e.Name = entry.Key
	e.Origin = diag.Origin{Position: entry.At, Lines: maps.Clone(defaults.Origin.Lines)}
	e.Written = maps.Clone(defaults.Written)
	if !validName().MatchString(e.Name) {
		p.Errorf(diag.InvalidName, entry.At, "%q cannot name an environment", e.Name).
			Advisef("use ASCII letters, digits and -_. with a letter or digit first")
	}
	if entry.IsNull() {
		// This is what keys that are not indented enough leave behind.
		p.Errorf(diag.MissingField, entry.At, "the environment %s has no settings", e.Name).Advisef("indent them below it, or write {}")
	}
	p.readMap(entry, "an environment", p.environmentKeys(&e), &e)
	if e.EnvFile != "" && e.EnvCommand != "" {
		p.Errorf(diag.ConflictingFields, e.Origin.At("envCommand"), "the environment %s has both envFile and envCommand", e.Name).
			Advisef("keep one; the command can print the file too")
	}
	return e
}

// text returns a string that is not blank, or else reports an error and returns an empty one.
func (p *parser) text(f kit.Field) string {
	if !p.Expect(f, "write text, in quotes if need be", document.String) {
		return ""
	}
	text := strings.TrimSpace(f.Node.Text)
	if text == "" {
		p.Errorf(diag.MissingField, f.At, "%s is blank", f.Key).Advisef("give it a value, or remove it")
	}
	return text
}

func (p *parser) boolean(f kit.Field) bool {
	return p.Expect(f, "write true or false, without quotes", document.Bool) && f.Node.Literal == "true"
}

func (p *parser) path(f kit.Field) string {
	path := p.text(f)
	rest, inHome := strings.CutPrefix(path, "~/")
	switch {
	case path == "", filepath.IsAbs(path):
		return path
	case inHome && p.home == "":
		// No such file exists, which is reported if it is needed.
		return path
	case inHome:
		return filepath.Join(p.home, rest)
	default:
		return filepath.Join(p.dir, path)
	}
}

func (p *parser) history(f kit.Field) int {
	if !p.Expect(f, "write how many releases to keep, without quotes", document.Number) {
		return 0
	}
	count, err := strconv.Atoi(f.Node.Literal)
	if err != nil || count < 0 || count > engine.MaxHistory {
		p.Errorf(diag.InvalidValue, f.At, "history is out of range").Advisef("write a whole number from 0 to %d", engine.MaxHistory)
	}
	return count
}

func (p *parser) host(f kit.Field) string {
	host := p.text(f)
	if host != "" && !openwhisk.IsValidHost(host) {
		p.Errorf(diag.InvalidValue, f.At, "apihost is not valid").
			Advisef("write host, host:port, or an http or https URL with no user, query or variable")
	}
	return host
}

func (p *parser) namespace(f kit.Field) string {
	namespace := p.text(f)
	if namespace == "_" || namespace != "" && entity.CheckSegment(namespace) != nil {
		p.Errorf(diag.InvalidName, f.At, "namespace is not the name of a namespace").Advisef("write the one that the key belongs to")
	}
	return namespace
}

func (p *parser) prefix(f kit.Field) string {
	prefix := p.text(f)
	if entity.CheckSegment(prefix+"x") != nil {
		p.Errorf(diag.InvalidName, f.At, "prefix cannot start a name").Advisef("write one such as staging-")
	}
	return prefix
}

func (p *parser) failOnDrift(f kit.Field) bool {
	policy := p.text(f)
	if !slices.Contains([]string{"", "repair", "fail"}, policy) {
		p.Errorf(diag.InvalidValue, f.At, "onDrift has an unknown value").Advisef("write repair or fail")
	}
	return policy == "fail"
}
