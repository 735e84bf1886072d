package appbuilder

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
)

// action is a function that has code.
type action struct {
	kit.Function

	unit *unit
	// pkg and name are those of the zip that aio builds, DIST/actions/pkg/name.zip.
	pkg, name string
	// entry is the file or directory of the code in the file system. A hook may still have to create it.
	entry    string
	entryAt  diag.Position
	includes []include
}

// include copies the files that match a pattern into a directory of the archive.
type include struct {
	// glob is a path in the file system.
	glob, to string
	at       diag.Position
}

// newFunction starts an action or a sequence.
func (l *loader) newFunction(d declaration, name string) kit.Function {
	f := l.NewFunction(d.pkg, name, l.root, d.At)
	f.ServerDecidesAPIKey = true
	f.WebDomain = d.unit.webDomain
	return f
}

func (l *loader) declareAction(d declaration) {
	isMap := l.checkKeys(d.field, "function", "runtime", "web", "limits", "include", keyInputs, keyAnnotations)
	annotations := l.functionAnnotations(d)
	name := d.Key
	if l.requiresAdobeAuth(d) {
		name = l.declareGuard(d, annotations)
	}
	a := &action{Function: l.newFunction(d, name), unit: d.unit, pkg: cmp.Or(d.pkg, kit.DefaultPackage), name: d.Key}
	inputs := l.inputs(d.field)
	l.addIMSCredentials(d, inputs)
	l.put(a.Builder, kit.Parameters, inputs)
	l.put(a.Builder, kit.Annotations, annotations)
	l.readLimits(a.Function, l.get(d.field, "limits"))
	hasRuntime := isMap && l.readRuntime(a, d)
	if a.Check(kit.Code, isMap && l.readEntry(a, d) && hasRuntime) {
		l.readCode(a)
	}
	l.Declare(a.Builder)
}

// readRuntime reads what runs an action, and reports whether that is clear.
func (l *loader) readRuntime(a *action, d declaration) bool {
	read := func(key, path string) string {
		f := l.get(d.field, key)
		text, ok := l.text(f)
		a.Locate(path, f.At)
		a.Check(path, ok)
		return text
	}
	a.Spec.Main = read("main", "spec.main")
	a.Spec.Image = read("docker", "spec.image")
	if a.Spec.Image != "" {
		return true
	}
	a.Spec.Runtime = read("runtime", kit.Runtime)
	switch {
	case a.IsInvalid(kit.Runtime), a.IsInvalid("spec.image"):
	case a.Spec.Runtime == "":
		l.Errorf(diag.MissingField, d.At, "the action %s has no runtime", d.Key).
			Advisef("set runtime, such as nodejs:22")
	case !strings.HasPrefix(strings.ToLower(a.Spec.Runtime)+":", "nodejs:"):
		l.Errorf(diag.InvalidRuntime, a.Origin.At(kit.Runtime), "App Builder has only Node.js runtimes, and no %q", a.Spec.Runtime).
			Advisef("write one such as nodejs:22, or set docker")
	default:
		return true
	}
	a.Invalidate(kit.Runtime)
	return false
}

// readEntry reads where an action's files are, and reports whether that is clear.
func (l *loader) readEntry(a *action, d declaration) (ok bool) {
	function := l.get(d.field, "function")
	if function.Node == nil {
		l.Errorf(diag.MissingField, d.At, "the action %s has no function", d.Key).
			Advisef("set function to its file or directory")
		return false
	}
	a.entry, ok = l.path(function)
	a.entryAt = function.At
	list := l.get(d.field, "include")
	for _, item := range l.Items(list.Field) {
		if !item.Is(document.List) || len(item.Node.Items) < 1 || len(item.Node.Items) > 2 {
			l.Errorf(diag.InvalidValue, item.At, "an item of include is no list of one or two paths").
				Advisef("write [PATTERN] or [PATTERN, DIRECTORY]")
			ok = false
			continue
		}
		paths := append(l.Items(item), kit.Field{})
		glob, globOK := l.path(field{paths[0], list.dir})
		to, toOK := l.text(field{Field: paths[1]})
		a.includes = append(a.includes, include{glob, to, item.At})
		ok = ok && globOK && toOK
	}
	return ok
}

// readLimits sets a function's limits. If it has any, aio fills in the others, except for concurrency.
func (l *loader) readLimits(function kit.Function, limits field) {
	if limits.IsNull() || !l.checkKeys(limits, "memorySize", "memory", "timeout", "logSize", "logs", "concurrentActivations", "concurrency") {
		return
	}
	for _, known := range []struct {
		limit    entity.Limit
		keys     []string
		fallback int32
	}{
		{entity.LimitMemory, []string{"memorySize", "memory"}, 256},
		{entity.LimitTimeout, []string{"timeout"}, 60_000},
		{entity.LimitLogs, []string{"logSize", "logs"}, 10},
		{entity.LimitConcurrency, []string{"concurrentActivations", "concurrency"}, 0},
	} {
		amount, at := l.amount(limits, known.keys)
		amount = cmp.Or(amount, known.fallback)
		if amount != 0 {
			function.SetLimit(known.limit, amount, at)
		}
	}
}

// amount returns the first of the keys that is set and not zero, or else zero.
func (l *loader) amount(limits field, keys []string) (int32, diag.Position) {
	for _, key := range keys {
		f := l.get(limits, key)
		if !f.IsSet() {
			continue
		}
		amount, err := strconv.ParseInt(cmp.Or(f.Node.Literal, f.Node.Text), 10, 32)
		if err != nil || amount < 0 {
			l.Errorf(diag.InvalidValue, f.At, "the limit %s is no whole number", key).
				Advisef("write milliseconds, megabytes or a count, without a unit")
		} else if amount > 0 {
			return int32(amount), f.At
		}
	}
	return 0, limits.At
}
