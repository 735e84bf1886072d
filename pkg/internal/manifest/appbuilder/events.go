package appbuilder

import (
	"path"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
)

func (l *loader) declareTrigger(d declaration) {
	l.checkKeys(d.field, "feed", keyInputs, keyAnnotations)
	object := &v1alpha1.Trigger{}
	b := l.NewResource(object, d.Key, l.root, d.At)
	inputs := l.inputs(d.field)
	l.put(b, kit.Parameters, inputs)
	l.put(b, kit.Annotations, l.annotations(d.field, entity.AnnotationFeed))
	feed := l.get(d.field, "feed")
	if name, ok := l.text(feed); name != "" || !ok {
		b.Locate("spec.feed", feed.At)
		b.Check("spec.feed.name", ok && l.CheckReference(feed.Field, entity.Function, name))
		object.Spec.Feed = &v1alpha1.Feed{Name: name}
		l.put(b, kit.FeedParameters, feedParameters(inputs))
	}
	l.Declare(b)
}

// feedParameters returns a trigger's inputs as its feed gets them.
func feedParameters(inputs values) values {
	parameters := values{}
	for name, value := range inputs {
		// Every call of the feed sets these.
		if name != "authKey" && name != "lifecycleEvent" && name != "triggerName" {
			parameters[name] = decoded(value)
		}
	}
	return parameters
}

func (l *loader) declareRule(d declaration) {
	isMap := l.checkKeys(d.field, "trigger", "action")
	object := &v1alpha1.Rule{}
	b := l.NewResource(object, d.Key, l.root, d.At)
	b.StaysDisabled = true
	read := func(key, path string, kind entity.Kind, resolve func(field, string) string) string {
		f := l.get(d.field, key)
		text, ok := l.text(f)
		if text == "" && ok && isMap {
			l.Errorf(diag.MissingField, d.At, "the rule %s has no %s", d.Key, key).
				Advisef("name one under the key %s", key)
		}
		b.Locate(path, f.At)
		if !b.Check(path, text != "") {
			return ""
		}
		name := resolve(f, text)
		b.Check(path, l.CheckReference(f.Field, kind, name))
		return name
	}
	object.Spec.Trigger = read("trigger", "spec.trigger", entity.Trigger, func(_ field, name string) string { return name })
	object.Spec.Function = read("action", "spec.function", entity.Function, func(f field, name string) string {
		return l.ruleAction(d.pkg, f.At, name)
	})
	l.Declare(b)
}

// ruleAction returns the full name of the action that a rule runs. aio disregards the package in the
// name, so a project may have come to rely on a wrong one.
func (l *loader) ruleAction(pkg string, at diag.Position, written string) string {
	name := l.functionName(pkg, written)
	own := kit.Qualify(pkg, path.Base(written))
	if l.functions.has(name) || !l.functions.has(own) {
		return name
	}
	l.Warnf(diag.Ignored, at, "the rule runs %s, as the project declares no %s", own, name).
		Advisef("write %s", path.Base(written))
	return own
}
